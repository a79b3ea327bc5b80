"""Finds out what is wrong, in the order in which things must work.

A check returns what it found, or raises with the fault and its fix.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..errors import NotebookError, explain
from . import notebook_checks
from .host_checks import HostChecks
from .hosts import Host

Check = Callable[[], str]


class Finding(NamedTuple):
    check: str
    ok: bool
    detail: str  # for a failure, with its fix


def examine(host: Host) -> Iterator[Finding]:
    app = HostChecks(host)
    # Within a chain, each check needs the one before it.
    chains: list[list[Check]] = [
        [app.config, app.entry, app.paths, app.launch],
        [notebook_checks.notebook, notebook_checks.encoding],
        [notebook_checks.dates],
        [notebook_checks.copies],
        [notebook_checks.index],
        [app.model],
        [app.log],
    ]
    reported = set()
    for chain in chains:
        for check in chain:
            finding = _run(check)
            if finding.ok or finding.detail not in reported:  # One cause is reported once.
                yield finding
            if not finding.ok:
                reported.add(finding.detail)
                break


def _run(check: Check) -> Finding:
    try:
        return Finding(check.__name__, True, check())
    except NotebookError as error:
        return Finding(check.__name__, False, str(error))
    except OSError as error:
        return Finding(check.__name__, False, f"{error.filename}: {explain(error)}.")
