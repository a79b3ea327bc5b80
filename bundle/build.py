"""Builds claude-notebook.mcpb, the file that Claude Desktop installs: `uv run bundle/build.py`."""

import json
import tomllib
import zipfile
from pathlib import Path

from claude_notebook import __version__

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent


def build(bundle: Path) -> None:
    files = {path.relative_to(ROOT).as_posix(): path for path in _code()}
    files |= {name: HERE / name for name in ("start.py", "icon.png")}
    manifest = json.loads((HERE / "manifest.json").read_bytes()) | {"version": __version__}
    bundle.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("manifest.json", json.dumps(manifest, indent=2))
        archive.writestr("pyproject.toml", _project())
        for name, path in sorted(files.items()):
            archive.write(path, name)


def _code() -> list[Path]:
    """With no .python-version, which would have uv download a Python though another would do."""
    package = [
        path
        for path in (ROOT / "claude_notebook").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    ]
    return [ROOT / "notebook.py", *package]


def _project() -> str:
    """Only what the server needs: the user's computer builds nothing, and fetches no test tools."""
    ours = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    project = {name: ours["project"][name] for name in ("name", "requires-python")}
    project |= {"version": __version__, "dependencies": _pinned_versions()}
    # A firewall that inspects HTTPS signs with a certificate that only the system's store has.
    # Newer versions of uv call this `system-certs`, but 0.9.7 ignores a table with that key, so
    # the manifest gives it to them as a variable.
    uv: dict[str, object] = {"native-tls": True, "package": False}
    return _table("project", project) + _table("tool.uv", uv)


def _pinned_versions() -> list[str]:
    """Our `exclude-newer` would not do, since a company's mirror may give no upload dates."""
    lines = (HERE / "requirements.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def _table(name: str, values: dict[str, object]) -> str:
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in values.items()]
    return f"[{name}]\n" + "".join(lines)


if __name__ == "__main__":
    target = ROOT / "dist" / "claude-notebook.mcpb"
    build(target)
    print(f"Built {target} ({target.stat().st_size // 1024} KiB).")
