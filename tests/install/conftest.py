import shutil
from pathlib import Path

import pytest

from claude_notebook import hosts
from claude_notebook.install import runtime

HOST_PROGRAMS = ("claude", "codex", "gemini")


@pytest.fixture(autouse=True)
def no_real_hosts(monkeypatch, request):
    """Only a test marked `real_hosts` may run a host's own command, and none finds its config."""
    for name in ("CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME", "XDG_BIN_HOME", "UV_TOOL_DIR"):
        monkeypatch.delenv(name, raising=False)
    if not request.node.get_closest_marker("real_hosts"):
        which = shutil.which
        monkeypatch.setattr(shutil, "which", lambda x: None if x in HOST_PROGRAMS else which(x))


@pytest.fixture
def small_server(tmp_path, monkeypatch):
    """For tests that are not about launching, a checkout whose server starts at once."""
    (tmp_path / "pyproject.toml").touch()
    monkeypatch.setattr(runtime, "CODE", tmp_path)
    return Path(shutil.copy(Path(__file__).with_name("small_server.py"), tmp_path / "notebook.py"))


@pytest.fixture
def config():
    """Claude Desktop's config, whose folder is there."""
    path = hosts.find("desktop").config
    path.parent.mkdir(parents=True)
    return path


@pytest.fixture
def failures(run):
    """Runs doctor, which must fail, and gives the detail of each check that did."""

    def doctor(*options):
        findings = run("doctor", "--json", *options, status=1)
        return {finding["check"]: finding["detail"] for finding in findings if not finding["ok"]}

    return doctor
