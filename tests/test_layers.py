"""Imports run one way, and each kind of work stays in its layer."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from support import ROOT

# From the top down. Any other module of the package is at the bottom, for all to use.
LAYERS = "cli install server view transfer search actions storage disk edits text".split()
SOURCES = sorted((ROOT / "claude_notebook").rglob("*.py"))


def layer_of(path):
    return path.relative_to(ROOT).with_suffix("").parts[1]


def depth(layer):
    return LAYERS.index(layer) if layer in LAYERS else len(LAYERS)


def imports(path):
    """Each as the parts of its full name."""
    package = ".".join(path.relative_to(ROOT).parent.parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ([*module.split("."), alias.name] for alias in node.names)


def test_imports_run_downward():
    for path in SOURCES:
        for package, *inside in imports(path):
            assert package != "notebook", path
            if package == "claude_notebook":
                assert depth(inside[0]) >= depth(layer_of(path)), (path, inside)
            elif package in ("mcp", "rich", "argparse"):
                assert layer_of(path) in ("cli", "server"), (path, package)


def test_no_files_import_each_other_in_a_circle():
    modules = {path.relative_to(ROOT).with_suffix("").parts: path for path in SOURCES}
    used = {
        name: {tuple(each) for parts in imports(path) for each in (parts, parts[:-1])} & {*modules}
        for name, path in modules.items()
    }
    assert sum(map(len, used.values())) > len(modules)
    TopologicalSorter(used).prepare()  # It raises an error that names any circle.


def test_the_readers_of_other_formats_know_nothing_of_the_notebook():
    for path in (ROOT / "claude_notebook" / "transfer" / "formats").glob("*.py"):
        for package, *inside in imports(path):
            if package == "claude_notebook" and inside[:2] != ["transfer", "formats"]:
                assert inside[0] in ("text", "disk", "errors"), (path, inside)


def test_text_is_pure_and_sql_stays_with_its_database():
    for path in SOURCES:
        if layer_of(path) in ("text", "edits"):
            used = {name for parts in imports(path) for name in parts[:2]}
            assert not used & {"os", "io", "pathlib", "sqlite3", "subprocess", "settings"}, path
        if layer_of(path) not in ("storage", "search"):
            source = path.read_text(encoding="utf-8")
            assert not re.search(r"\b(SELECT|INSERT|UPDATE|PRAGMA) ", source), path
