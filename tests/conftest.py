import os
from contextlib import ExitStack

import pytest
from support import SERVER, restart

from claude_notebook.probe import Probe


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a home folder of its own, and none of the caller's settings."""
    folder = tmp_path.resolve() / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(("NOTEBOOK_", "ANTHROPIC_", "CLAUDE_")) or name == "XDG_CONFIG_HOME":
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("APPDATA", str(folder / "AppData" / "Roaming"))
    monkeypatch.setenv("LOCALAPPDATA", str(folder / "AppData" / "Local"))
    yield folder
    restart()


@pytest.fixture
def file(home):
    return home / "claude-notebook.txt"


@pytest.fixture
def launch():
    """Starts real servers, and stops them when the test ends."""
    with ExitStack() as stack:

        def start(command=SERVER, **variables):
            server = stack.enter_context(Probe(command, variables))
            server.start()
            return server

        yield start
