"""What a message says to do next: a tool call for a model, or a command at a terminal."""

import json
from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple


class Call(NamedTuple):
    tool: str
    arguments: dict[str, object]


def _as_tool_call(advised: Call) -> str:
    arguments = advised.arguments.items()
    spelled = [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in arguments]
    return f"{advised.tool}({', '.join(spelled)})" if spelled else advised.tool


# The terminal sets its own.
spelling: ContextVar[Callable[[Call], str]] = ContextVar("spelling", default=_as_tool_call)


def call(tool: str, **arguments: object) -> str:
    """A call, as the reader would make it. Arguments that are empty are left out."""
    return spelling.get()(Call(tool, {name: value for name, value in arguments.items() if value}))
