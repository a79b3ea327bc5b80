"""Whole replies, word for word: replies.txt has each call on one notebook, and then its reply."""

import re
from pathlib import Path

from mcp.server.mcpserver.exceptions import ToolError
from support import day

import notebook

START, *STEPS = Path(__file__).with_name("replies.txt").read_text("utf-8").split("\n>>> ")


def reply_to(call):
    """With names for all that depends on when it is made."""
    try:
        reply = eval(call, vars(notebook))
    except ToolError as error:
        reply = f"Error: {error}"
    reply = re.sub(rf"(?:[A-Z][a-z]+ )?{day()}(?: \d\d:\d\d)?", "TODAY", reply)
    return re.sub(r"(?<=\[)[a-z2-7]{8}(?=\])|(?<=id=\")\w+", "id", reply)


def test_each_reply_says_just_this(file):
    file.write_bytes(START.encode())
    for step in STEPS:
        call, _, expected = step.partition("\n")
        assert reply_to(call) == expected.rstrip("\n"), call
