"""The commands that connect the notebook to an app, and check that."""

from .. import hosts
from ..install import install as installer
from ..install.doctor import examine
from .output import dump, show


def install(client: str, file: str, semantic: bool, allow: list[str], dry_run: bool) -> None:
    installer.install(hosts.find(client), file, semantic, allow, dry_run)


def uninstall(client: str) -> None:
    installer.uninstall(hosts.find(client))


def doctor(client: str, json: bool) -> int:
    """Returns the exit status."""
    reinstall = "claude-notebook install" + ("" if client == "desktop" else f" --client {client}")
    findings = []
    for finding in examine(hosts.find(client), reinstall):
        findings.append(finding)
        if not json:
            detail = finding.detail.replace("\n", "\n" + " " * 15)
            show(f"{'ok' if finding.ok else 'FAIL':5}{finding.check:10}{detail}")
    if json:
        dump([finding._asdict() for finding in findings])
    return 0 if all(finding.ok for finding in findings) else 1
