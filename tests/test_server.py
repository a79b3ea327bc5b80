import asyncio
import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from urllib.parse import quote

import anyio
import pytest
from mcp import Client, StdioServerParameters
from support import ROOT, SERVER, texts

from claude_notebook.disk import locks
from claude_notebook.errors import NotebookError
from claude_notebook.install.probe import host_environment
from claude_notebook.storage.notebooks import current
from notebook import add_note, mcp, read_note, read_notes

TYPES = ("string", "integer", "boolean", "array")
IMPATIENT = [
    sys.executable,
    "-c",
    f"import sys; sys.path.insert(0, {str(ROOT)!r}); import notebook;"
    "sys.modules['claude_notebook.server'].DEADLINE = 2; notebook.main()",
]


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
@pytest.mark.parametrize("where", ["in memory", "subprocess"])
def test_the_sdk_s_client_saves_and_reads(mode, where):
    process = StdioServerParameters(command=SERVER[0], args=SERVER[1:], env=host_environment())

    async def use():
        async with Client(mcp if where == "in memory" else process, mode=mode) as client:
            await client.call_tool("add_note", {"text": '["tea", null] ☃'})
            wrong = await client.call_tool("read_notes", {"limit": 1})
            return wrong, await client.call_tool("read_note", {})

    wrong, result = anyio.run(use)
    assert wrong.is_error and "last, since, until, tag, offset" in wrong.content[0].text
    assert result.content[0].text.endswith('  ["tea", null] ☃')
    assert result.structured_content is None


def test_the_tool_list_is_short_flat_and_described(launch):
    folders = os.pathsep.join(["/Users/somebody/Documents/Projects", "/Users/somebody/Desktop"])
    tools = launch(NOTEBOOK_FOLDERS=folders).request("tools/list", {})["tools"]
    assert len(json.dumps({"tools": tools}, separators=(",", ":"))) < 9500
    for tool in tools:
        hints = tool["annotations"]
        assert tool["description"] and len(hints) == 4 and hints["openWorldHint"] is False
        only_reads = tool["name"].startswith(("read", "search", "browse", "show", "current"))
        assert hints["readOnlyHint"] == only_reads
        for parameter in tool["inputSchema"].get("properties", {}).values():
            assert parameter["description"] and parameter["type"] in TYPES


def test_bad_input_is_explained_and_the_server_goes_on_and_logs_no_text(launch, file):
    server = launch()
    server.call("add_note", text="confidential")
    for tool, arguments, error in [
        ("add_note", {"text": " \n"}, "empty"),
        ("add_note", {}, "text is required"),
        ("add_note", {"text": ["confidential"]}, "text must be a string"),
        ("add_note", {"text": "x", "tags": "confidential"}, "Unknown argument 'tags'"),
        ("read_notes", {"last": True}, "whole number"),
        ("read_notes", {"last": "many"}, "integer"),
        ("browse_notes", {"show": "all"}, "todos"),
        ("edit_note", {"old": "x", "new": "y", "title": "confidential"}, "No note is titled"),
    ]:
        with pytest.raises(NotebookError, match=error):
            server.call(tool, **arguments)
    assert "confidential" in server.call("read_notes", last="1")
    assert texts(file) == ["confidential"]
    server.process.stdin.close()
    assert server.process.stdout.read() == b"" and server.process.wait() == 0
    assert server.log() == ""


@pytest.mark.parametrize("title", ["Shopping list", "../x", "/a/b: c?", "Café 100%"])
def test_resources_give_recent_notes_and_a_note_by_title(launch, title):
    add_note("milk", title)
    add_note("other", "Zoo")
    server = launch()

    def read(uri):
        return server.request("resources/read", {"uri": uri})["contents"][0]["text"]

    assert "other" in read("notebook://recent")
    assert read(f"notebook://note/{quote(title, safe='')}").endswith(f"# {title}\nmilk")
    with pytest.raises(NotebookError, match="No note is titled"):
        read("notebook://note/nothing")
    template = {"type": "ref/resource", "uri": "notebook://note/{title}"}
    typed = {"ref": template, "argument": {"name": "title", "value": title[:4].upper()}}
    assert server.request("completion/complete", typed)["completion"]["values"] == [title]


def test_the_weekly_review_asks_for_seven_days(launch):
    (message,) = launch().request("prompts/get", {"name": "weekly_review"})["messages"]
    assert f'since="{date.today() - timedelta(6)}"' in message["content"]["text"]


def test_importing_creates_no_file_and_loads_nothing_heavy(home):
    code = "import notebook, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"Stemmer", "rapidfuzz", "numpy", "onnxruntime", "anthropic", "typer"} & set(loaded)
    assert os.listdir(home) == []


def test_a_variable_points_the_functions_at_another_notebook(home, monkeypatch):
    add_note("at home")
    monkeypatch.setenv("NOTEBOOK_FILE", "~/work/notes.txt")
    assert "no notes" in read_notes()
    add_note("at work")
    assert "at work" in read_note() and texts(home / "work" / "notes.txt") == ["at work"]


def test_none_is_an_argument_s_default_in_a_plain_call_too(file):
    add_note("tea", title=None, date=None)
    assert texts(file) == ["tea"] and read_notes(last=None, since=None).endswith("tea")


def call_that_waits(server, tool, **arguments):
    """Call this with the notebook locked."""
    server.send("tools/call", {"name": tool, "arguments": arguments})
    time.sleep(0.5)


def test_a_slow_call_is_answered_before_the_host_gives_up_and_goes_on(launch, file):
    server = launch(IMPATIENT)
    with locks.locked(current().folder.lock, 5):
        with pytest.raises(NotebookError, match="may still be carried out"):
            server.call("add_note", text="slow")
        with pytest.raises(NotebookError, match="may still be carried out"):
            server.request("resources/read", {"uri": "notebook://recent"})
    assert server.call("read_note").endswith("slow") and texts(file) == ["slow"]


@pytest.mark.parametrize("ending", ["cancelled", "too slow"])
def test_a_notice_waits_for_a_reply_that_will_be_read(launch, file, ending):
    server = launch(IMPATIENT)
    server.call("add_note", text="kept")
    kept = file.read_bytes()
    server.call("add_note", text="dropped")
    file.write_bytes(kept)
    with locks.locked(current().folder.lock, 5):
        call_that_waits(server, "read_notes")
        if ending == "cancelled":
            server._write({"method": "notifications/cancelled", "params": {"requestId": 5}})
            server.request("ping", {})
        else:
            assert server.receive()["isError"]
    time.sleep(0.5)
    assert 'removed "dropped"' in server.call("read_notes")


def test_a_call_that_is_cancelled_while_it_waits_for_its_notices_leaves_them(file):
    add_note("dropped")
    file.write_bytes(b"")
    with current().transaction():
        given_up = threading.Event()
    with ThreadPoolExecutor() as pool:
        with locks.locked(current().folder.lock, 5):
            untold = pool.submit(current().take_notices, given_up)
            time.sleep(0.2)
            given_up.set()
        assert untold.result().losses == []
    assert 'removed "dropped"' in read_notes()


def test_calls_that_wait_for_the_lock_hold_up_no_other(launch):
    server = launch()
    with locks.locked(current().folder.lock, 5):
        for _ in range(35):
            server.send("tools/call", {"name": "read_notes", "arguments": {}})
        assert str(date.today().year) in server.call("current_time")


def test_a_save_is_finished_even_if_the_host_goes_away(launch, file):
    server = launch()
    with locks.locked(current().folder.lock, 5):
        call_that_waits(server, "add_note", text="last words")
        server.process.stdin.close()
        time.sleep(0.5)
    server.process.wait(30)
    assert texts(file) == ["last words"]


def test_calls_that_are_sent_without_waiting_are_carried_out_in_order(file):
    calls = [("add_note", {"text": f"- [ ] job{n}"}) for n in range(20)]
    calls += [("tick_todos", {"items": ["job19"]}), ("read_notes", {})]

    async def use():
        async with Client(mcp, mode="legacy") as client:
            return await asyncio.gather(*(client.call_tool(*call) for call in calls))

    assert "- [x] job19" in asyncio.run(use())[-1].content[0].text
    assert [text[6:] for text in texts(file)] == [f"job{n}" for n in range(20)]


@pytest.mark.parametrize("refused_call", [{"title": "Nope"}, {"titel": "x"}, {"title": 5}])
def test_an_undo_that_is_sent_right_after_a_refused_write_knows_of_it(file, refused_call):
    async def use():
        async with Client(mcp, mode="legacy") as client:
            for _ in range(10):
                await client.call_tool("add_note", {"text": "keep"})
                calls = [("delete_note", refused_call), ("undo", {})]
                await asyncio.gather(*(client.call_tool(*call) for call in calls))
                calls = [("delete_note", refused_call), ("add_note", {"text": "slip"})]
                await asyncio.gather(*(client.call_tool(*call) for call in calls))
                await client.call_tool("undo", {})

    asyncio.run(use())
    assert texts(file) == ["keep"] * 10
