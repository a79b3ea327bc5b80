"""The `claude-notebook` command. To start at once, it imports only the given command's module."""

import atexit
import gc
import importlib
import io
import sys

from ..errors import NotebookError, explain
from . import arguments
from .output import warn


def main() -> None:
    # Collecting garbage, while importing and on the way out, is much of what a quick command costs.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe would use the ANSI code page.
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    status = 1
    try:
        command, options = arguments.parse(sys.argv[1:])
        module, function = command.function.split(".")
        status = getattr(importlib.import_module(f".{module}", __name__), function)(**options)
        warn()
    except NotebookError as error:
        warn(str(error))
    except BrokenPipeError:  # Whoever reads the output, such as `head`, has had enough.
        sys.stdout = io.StringIO()
    except OSError as error:
        warn(f"Cannot use {error.filename}: {explain(error)}.")
    except KeyboardInterrupt:
        warn("Interrupted.")
        status = 130
    sys.exit(status)
