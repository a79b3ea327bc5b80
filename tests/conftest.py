import gc
import io
import json
import os
import sys
from contextlib import ExitStack

import pytest
from support import SERVER, restart

from claude_notebook import cli
from claude_notebook.install.probe import Probe

LEFT_OUT = ("XDG_CONFIG_HOME", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a home folder of its own, and none of the caller's settings."""
    folder = tmp_path.resolve() / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(("NOTEBOOK_", "ANTHROPIC_", "CLAUDE_")) or name in LEFT_OUT:
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("APPDATA", str(folder / "AppData" / "Roaming"))
    monkeypatch.setenv("LOCALAPPDATA", str(folder / "AppData" / "Local"))
    gc.freeze()  # So `restart` looks through only this test's objects, not all that was imported.
    yield folder
    restart()


@pytest.fixture
def file(home):
    return home / "claude-notebook.txt"


@pytest.fixture
def run(monkeypatch, capfd):
    """Runs the terminal command in this process, and checks its exit status."""

    def command(*arguments, typed=b"", status=0):
        monkeypatch.setattr(sys, "argv", ["claude-notebook", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
        with pytest.raises(SystemExit) as ended:
            cli.main()
        out, err = (text.replace("\r\n", "\n") for text in capfd.readouterr())
        assert (ended.value.code or 0) == status, out + err
        return json.loads(out) if "--json" in arguments else out + err

    return command


@pytest.fixture
def launch():
    """Starts real servers, and stops them when the test ends."""
    with ExitStack() as stack:

        def start(command=SERVER, **variables):
            server = stack.enter_context(Probe(command, variables))
            stack.callback(server.kill)  # Python takes long to wind the SDK down.
            server.start()
            return server

        yield start
