"""Checks that no computer needs a compiler, by resolving the wheels that each would install.

`uv run .ci/wheels.py BUNDLE` names any package that has none, and then exits with 1. It also fails
if the bundle's pinned versions are not those that pyproject.toml asks for.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from claude_notebook.install.runtime import semantic_obstacle

ROOT = Path(__file__).resolve().parent.parent
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")  # An installed wheel may meet any of these.
MACOS = 13
PINS = "bundle/requirements.txt"
PIN = f"pip compile pyproject.toml --universal --python-version {PYTHONS[0]} --no-annotate"


class Computer(NamedTuple):
    target: str
    system: str
    processor: str


COMPUTERS = [
    Computer("x86_64-apple-darwin", "darwin", "x86_64"),
    Computer("aarch64-apple-darwin", "darwin", "arm64"),
    Computer("x86_64-pc-windows-msvc", "win32", "amd64"),
    Computer("aarch64-pc-windows-msvc", "win32", "arm64"),
    Computer("x86_64-unknown-linux-gnu", "linux", "x86_64"),
    Computer("aarch64-unknown-linux-gnu", "linux", "aarch64"),
]


def uv(*arguments: str | Path, macos: int = MACOS) -> str:
    """What uv complains of, or "" if it succeeds."""
    variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{macos}.0", "VIRTUAL_ENV": ""}
    command = ["uv", "--quiet", *arguments, "--python", sys.executable]
    done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    return (done.stderr.strip() or "uv failed") if done.returncode else ""


def syncing(project: Path, computer: Computer) -> str:
    """`uv run` and Claude Desktop install from a lock that is made for all computers at once."""
    only_look = ("--frozen", "--dry-run", "--no-build", "--no-install-project")
    return uv("sync", "--project", project, "--python-platform", computer.target, *only_look)


def installing(computer: Computer, python: str, scratch: Path, *extra: str, macos: int) -> str:
    """pip and `uv tool install` take the newest versions, whether or not those have wheels."""
    newest = scratch / f"{computer.target}.txt"
    newest.unlink(missing_ok=True)
    resolve = ("pip", "compile", "--python-platform", computer.target, "--python-version", python)
    fault = uv(*resolve, "pyproject.toml", *extra, "--output-file", newest, macos=macos)
    return fault or uv(*resolve, newest, "--no-deps", "--only-binary", ":all:", macos=macos)


def faults(computer: Computer, scratch: Path) -> Iterator[str]:
    for name in ("checkout", "bundle"):
        if fault := syncing(scratch / name, computer):
            yield f"from the {name}: {fault}"
    for python in PYTHONS:
        if fault := installing(computer, python, scratch, macos=MACOS):
            yield f"from a wheel, on Python {python}: {fault}"
        yield from semantic_faults(computer, python, scratch)


def semantic_faults(computer: Computer, python: str, scratch: Path) -> Iterator[str]:
    """`install --semantic` must refuse just those computers that lack a wheel."""
    major, minor = map(int, python.split("."))
    for macos in (13, 14) if computer.system == "darwin" else (MACOS,):
        said = semantic_obstacle(computer.system, computer.processor, (major, minor), macos)
        found = installing(computer, python, scratch, "--extra", "semantic", macos=macos)
        if bool(said) != bool(found):
            yield f"--semantic on Python {python}: we say {said!r}, but uv says {found!r}"


def check_pins(scratch: Path) -> None:
    """uv keeps the versions that its output has, so the file changes only if they will not do."""
    renewed = Path(shutil.copy(ROOT / PINS, scratch))
    command = f"uv {PIN} -o {PINS}"
    fault = uv(*PIN.split(), "--custom-compile-command", command, "--output-file", renewed)
    if fault or renewed.read_bytes() != (ROOT / PINS).read_bytes():
        sys.exit(fault or f"{PINS} does not follow pyproject.toml. Run: {command}")


def main(bundle: str) -> int:
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(bundle) as archive:
        scratch = Path(folder)
        check_pins(scratch)
        archive.extractall(scratch / "bundle")
        # A copy, since our own uv.lock would keep versions that a new checkout does not get.
        shutil.copytree(ROOT / "claude_notebook", scratch / "checkout" / "claude_notebook")
        for name in ("pyproject.toml", "README.md", "notebook.py"):
            shutil.copy(ROOT / name, scratch / "checkout")
        for name in ("checkout", "bundle"):
            if fault := uv("lock", "--project", scratch / name):
                sys.exit(f"The {name} cannot be locked: {fault}")
        with ThreadPoolExecutor(len(COMPUTERS)) as threads:  # The time goes in waiting for answers.
            results = list(threads.map(lambda each: list(faults(each, scratch)), COMPUTERS))
    for computer, found in zip(COMPUTERS, results, strict=True):
        print(f"{'FAIL' if found else 'ok':5}{computer.target}", *found, sep="\n     ")
    return int(any(results))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
