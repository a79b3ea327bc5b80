"""The `claude-notebook` command. To start at once, it imports only the given command's module."""

import atexit
import gc
import importlib
import io
import sys

from .. import advice
from ..errors import NotebookError, explain
from . import options
from .output import as_command, notebook, warn


def main() -> None:
    # Collecting garbage, while importing and on the way out, is much of what a quick command costs.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe would use the ANSI code page.
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    status = 1
    usual_spelling = advice.spelling.set(as_command)
    try:
        status = _run(sys.argv[1:])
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
    finally:
        advice.spelling.reset(usual_spelling)
    sys.exit(status)


def _run(words: list[str]) -> int:
    command = options.named(words)
    module, name = command.function.split(".")
    try:
        arguments = options.parse(command, words[0], words[1:])
        return getattr(importlib.import_module(f".{module}", __name__), name)(**arguments) or 0
    except (NotebookError, SystemExit) as error:
        is_help = isinstance(error, SystemExit) and not error.code
        if command.writes and not is_help and "--dry-run" not in words:
            notebook().note_refusal()
        raise
