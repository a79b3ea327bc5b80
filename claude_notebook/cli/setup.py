"""The commands that connect the notebook to an app or to the API, and check that."""

from .. import hosts
from ..errors import NotebookError
from ..install import installer
from ..install.doctor import examine
from .output import dump, say, show


def install(client: str, file: str, semantic: bool, allow: list[str], dry_run: bool) -> None:
    for line in installer.install(hosts.find(client), file, semantic, allow, dry_run):
        say(line)


def uninstall(client: str) -> None:
    for line in installer.uninstall(hosts.find(client)):
        say(line)


def doctor(client: str, json: bool) -> int:
    """Returns the exit status."""
    findings = []
    for finding in examine(hosts.find(client)):
        findings.append(finding)
        if not json:
            detail = finding.detail.replace("\n", "\n" + " " * 15)
            show(f"{'ok' if finding.ok else 'FAIL':5}{finding.check:10}{detail}")
    if json:
        dump([finding._asdict() for finding in findings])
    return 0 if all(finding.ok for finding in findings) else 1


def chat(prompt: str, model: str) -> None:
    try:
        from .chat import chat
    except ModuleNotFoundError:
        raise NotebookError(
            "chat needs the assistant extra. In the project's folder, run "
            '`uv run --extra assistant claude-notebook chat` or `uv tool install ".[assistant]"`.'
        ) from None
    chat(prompt, model)
