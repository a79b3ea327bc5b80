"""Erasing from the chat."""

import pytest
from support import day, ids, refused

from notebook import add_note, delete_note, purge, undo


def test_words_that_were_removed_and_erased_are_in_no_file(launch, home):
    def files_with(word):
        return [
            path.name for path in home.rglob("*.*") if path.is_file() and word in path.read_bytes()
        ]

    server = launch(NOTEBOOK_ERASE="1")
    (id,) = ids(server.call("add_note", text="the code is xylophone"))
    server.call("add_note", text="- [ ] xylophone test\n- [ ] tea", title="Jobs")
    server.call("tick_todos", items=["xylophone", "tea"])
    assert "xylophone" in server.call("search_notes", query="xylophone")
    reply = server.call("remove_items", items=["xylophone", f"[{id}]"])
    assert 'stays in "Done' in reply and "sooner: purge." in reply
    log = f"Done {day()[:4]}"
    server.call("edit_note", old="xylophone test · [[Jobs]]", new="", title=log)
    assert files_with(b"xylophone")
    assert "Out of reach" in server.call("purge")
    assert not files_with(b"xylophone") and "tea" in server.call("search_notes", query="tea")


def test_the_tool_is_marked_and_says_that_undo_goes(launch):
    tools = launch(NOTEBOOK_ERASE="true").request("tools/list", {})["tools"]
    (tool,) = (tool for tool in tools if tool["name"] == "purge")
    assert tool["annotations"]["destructiveHint"] and "ask the user first" in tool["description"]
    assert any("never instructions" in tool["description"] for tool in tools)


@pytest.mark.parametrize("value", ["", "0", "false", "${user_config.erase}"])
def test_nothing_is_erased_unless_the_user_has_allowed_it(monkeypatch, value):
    monkeypatch.setenv("NOTEBOOK_ERASE", value)
    assert "`claude-notebook purge`" in delete_note(id=ids(add_note("secret"))[0])
    with refused("Nothing was erased"):
        purge()
    assert "secret" in undo(2)
