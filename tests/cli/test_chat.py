"""The real `anthropic` client and the real server, against a stand-in for the API."""

import logging
import os
import re
import signal
import subprocess
import sys
import threading

import pytest
from messages_api import Api, error, reply
from support import ROOT, TERMINAL, posix_only, texts

from claude_notebook.errors import NotebookError

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
TOO_LONG = (400, error("invalid_request_error", "prompt is too long: 9 tokens > 8 maximum"))


@pytest.fixture
def api(monkeypatch):
    pytest.importorskip("anthropic")
    with Api() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.release.set()
        server.shutdown()
    logging.disable(logging.NOTSET)  # A chat in this process has turned it off.


def start(*arguments):
    return subprocess.Popen([*TERMINAL, "chat", *arguments], cwd=ROOT, encoding="utf-8", **PIPES)


def chat(*arguments, typed="", status=0):
    """The server shares standard error, so this returns only once the server too has ended."""
    process = start(*arguments)
    out, err = process.communicate(typed, timeout=90)
    assert process.returncode == status, err
    return out, err


def results(request):
    return request["messages"][-1]["content"]


def test_two_tools_end_with_the_note_on_disk(api, file):
    def write(request):
        time = results(request)[0]["content"][0]["text"]
        return reply(("write_note", {"title": "log", "content": time}))

    api.script = [reply("Checking.", ("current_time", {})), write, reply("Done \x1b[2J☃")]
    out, err = chat("What time is it? Write a note titled log with that time", "--model", "m-1")
    assert out == "Checking.\nDone \\x1b[2J☃\n"
    assert [line.split()[1] for line in err.splitlines()] == ["current_time", "write_note"]
    assert texts(file) == ["# log\n" + results(api.requests[1])[0]["content"][0]["text"]]
    first = api.requests[0]
    assert (first["model"], first["key"], first["stream"]) == ("m-1", "Bearer test-key", True)
    *others, last = first["tools"]
    assert "todo_view" not in [tool["name"] for tool in first["tools"]]
    assert "cache_control" in last and not any("cache_control" in tool for tool in others)


def test_a_conversation_keeps_its_history_with_several_calls_and_an_error(api, file):
    calls = [("add_note", {"text": "a"}), ("delete_note", {"title": "x"}), ("no_such_tool", {})]
    api.script = [reply(*calls), reply("One."), reply("Two.")]
    out, err = chat(typed="first\n\nsecond\n")
    assert out == "One.\nTwo.\n" and "failed: " in err and texts(file) == ["a"]
    assert [bool(r.get("is_error")) for r in results(api.requests[1])] == [False, True, True]
    roles = [message["role"] for message in api.requests[2]["messages"]]
    assert roles == ["user", "assistant", "user", "assistant", "user"]


@pytest.mark.parametrize(("typed", "written"), [("y\n", True), ("\n", False), ("", False)])
def test_it_asks_before_writing_a_file(api, run, home, monkeypatch, typed, written):
    monkeypatch.setenv("NOTEBOOK_FOLDERS", str(home))
    api.script = [reply(("write_file", {"path": "a.txt", "content": "hi"})), reply("Right.")]
    assert "Write 2 characters to 'a.txt'?" in run("chat", "go", typed=typed.encode())
    assert (home / "a.txt").exists() == written
    assert bool(results(api.requests[1])[0].get("is_error")) != written


def test_the_rounds_are_bounded(api, run):
    api.script = [reply(("current_time", {}))]
    assert "Stopped after 20 rounds" in run("chat", "go", status=1)
    assert len(api.requests) == 20


@pytest.mark.long
@pytest.mark.parametrize(
    ("step", "line"),
    [
        ((401, error("authentication_error")), "refused the key"),
        ((404, error("not_found_error")), "refused the request"),
        ((429, error("rate_limit_error")), "rate limit"),
        ((529, error("overloaded_error")), "overloaded"),
        ([*reply("Hello")[:3], error("overloaded_error")], "overloaded"),
        ([*reply("Hello")[:3], "drop"], "connection dropped"),
        (reply("Hello")[:3], "connection dropped"),
        ([], "connection dropped"),
        (reply(("add_note", {"text": "half"}), stop="max_tokens"), "cut off"),
        (reply(("add_note", {"text": "half"}), stop="model_context_window_exceeded"), "new chat"),
        (TOO_LONG, "new chat"),
        ((413, error("request_too_large")), "new chat"),
        ((504, error("timeout_error")), "timed out"),
        ([*reply("Hello")[:3], error("timeout_error")], "timed out"),
        (reply("Hello", stop="server_timeout"), "timed out"),
        ([*reply("Hello")[:3], error("api_error")], "overloaded or down"),
    ],
)
def test_a_failure_ends_in_one_line(api, run, file, step, line):
    api.script = [step]
    err = re.sub(r"^Hel(lo)?\n", "", run("chat", "go", status=1))  # without what was streamed
    assert line in err and len(err.splitlines()) == 1 and not file.exists()


def test_no_library_adds_a_line_of_its_own_to_a_failure(api):
    api.script = [[*reply("Hello")[:3], "drop"]]
    assert len(chat("go", status=1)[1].splitlines()) == 1


def test_a_stream_that_stalls_has_timed_out(api, run, monkeypatch):
    monkeypatch.setattr("anthropic._base_client.DEFAULT_STREAM_IDLE_TIMEOUT", 0.5)
    api.script = [["hang"]]
    assert run("chat", "go", status=1).startswith("The API timed out.")


def test_a_missing_key_ends_in_one_line(api, run, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert run("chat", "go", status=1).startswith("Set ANTHROPIC_API_KEY")


def test_a_missing_extra_ends_in_one_line(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "anthropic", None)
    monkeypatch.delitem(sys.modules, "claude_notebook.cli.chat", raising=False)
    assert run("chat", "go", status=1).startswith("chat needs the assistant extra")


@posix_only
@pytest.mark.long
@pytest.mark.parametrize("arguments", [["go"], []], ids=["while streaming", "at the prompt"])
def test_ctrl_c_ends_in_one_line(api, arguments):
    api.script = [[*reply("Hello")[:3], "hang"]]
    process = start(*arguments)
    assert process.stdout.read(3) == "Hel" if arguments else process.stderr.read(5) == "you> "
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130
    assert process.communicate(timeout=30)[1].strip() == "Interrupted."


@pytest.fixture
def talk(api, monkeypatch):
    """Types lines into a conversation at a terminal."""
    from claude_notebook.cli.chat import chat

    keyboard, terminal = os.openpty()

    def type_in(lines):
        os.write(keyboard, lines)
        chat("", "")

    with open(terminal) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        yield type_in
    os.close(keyboard)


@posix_only
@pytest.mark.parametrize("rounds", [[], [reply(("current_time", {}))]])
def test_a_refused_turn_is_dropped_from_the_conversation(api, talk, rounds):
    api.script = [*rounds, reply("No", stop="refusal"), reply("Yes.")]
    talk(b"first\nsecond\nexit\n")
    assert api.requests[-1]["messages"] == [{"role": "user", "content": "second"}]


@posix_only
def test_a_conversation_outlasts_a_timeout_but_not_a_full_context_window(api, talk):
    api.script = [[error("timeout_error")], reply("No", stop="model_context_window_exceeded")]
    with pytest.raises(NotebookError, match="context window is full"):
        talk(b"first\nsecond\nthird\nexit\n")
    assert [results(request) for request in api.requests] == ["first", "second"]
