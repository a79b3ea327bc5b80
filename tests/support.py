import gc
import os
import re
import sys
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path

import pytest
from mcp.server.mcpserver.exceptions import ToolError

from claude_notebook.edits.done_log import is_done_log
from claude_notebook.storage import notebooks
from claude_notebook.text.format import parse

ROOT = Path(__file__).parent.parent
SERVER = [sys.executable, str(ROOT / "notebook.py")]
TERMINAL = [sys.executable, "-m", "claude_notebook.cli"]
posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows does not have this")


def restart():
    """Forget all that this process holds in memory, as a new one would."""
    notebooks._opened.cache_clear()
    gc.collect()  # A notebook that is gone lets go of its locks.


def day(offset=0):
    return str(date.today() + timedelta(offset))


def untimed(text):
    """With NOW for today's date and any time."""
    return re.sub(rf"{day()} \d\d:\d\d", "NOW", text)


def ids(reply):
    return re.findall(r"^\[(\w+)\]", reply, re.MULTILINE)


def change(reply):
    return int(re.search(r"change[ =](\d+)\)", reply)[1])


def texts(file):
    """Of every note but the logs of what was done, which `logged` gives."""
    return [note.text for note in parse(file.read_bytes()) if not is_done_log(note)]


def logged(file):
    logs = filter(is_done_log, parse(file.read_bytes()))
    return [entry for log in logs for entry in log.text.split("\n")[1:]]


def refused(pattern):
    return pytest.raises(ToolError, match=pattern)


def many(count, text="note number {}"):
    """A notebook's worth of notes, spread over the days of 2020."""
    stamp = "2020-{:02}-{:02} 09:00  "
    days = (n * 336 // count for n in range(count))
    lines = (stamp.format(d // 28 + 1, d % 28 + 1) + text.format(n) for n, d in enumerate(days))
    return "".join(line + "\n" for line in lines).encode()


def link(path, target):
    with suppress(OSError):
        path.symlink_to(target, target.is_dir())
    if not path.is_symlink():
        pytest.skip("this account cannot make symbolic links")


@contextmanager
def ordinary_user(home):
    """Permissions do not bind root, so as root, hand the home folder to nobody and be nobody."""
    if os.geteuid():
        yield
        return
    restart()
    for path in home.parents:
        if "pytest-of-" in str(path):  # They stay open, as other workers may need that too.
            path.chmod(path.stat().st_mode | 0o011)
    for path in [home, *home.rglob("*")]:
        os.chown(path, 65534, 65534)
    os.seteuid(65534)
    try:
        yield
    finally:
        os.seteuid(0)
