import inspect
import re

import pytest
from support import ROOT

import notebook
from claude_notebook.cli.options import COMMANDS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def test_every_tool_is_in_the_manual_with_its_parameters(launch, home):
    for tool in launch(NOTEBOOK_FOLDERS=str(home), NOTEBOOK_ERASE="1").request("tools/list", {})[
        "tools"
    ]:
        parameters = inspect.signature(getattr(notebook, tool["name"])).parameters.values()
        listed = ", ".join(str(p.replace(annotation=p.empty)) for p in parameters)
        assert f"`{tool['name']}({listed})`".replace("'", '"') in MANUAL


def test_every_command_and_option_is_in_the_manual():
    table = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    for name, command in COMMANDS.items():
        assert f"`{name}" in table
        assert all(option.name in MANUAL for option in command.options if option.name[0] == "-")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\(([\w./-]+)#?([\w-]*)\)", page.read_text(encoding="utf-8")
    ):
        headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(encoding="utf-8"), re.M)
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]
