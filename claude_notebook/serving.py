"""What stands between the SDK and a tool: annotations, argument checks, errors and notices."""

import functools
import gc
import inspect
import logging
import threading
import traceback
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, ParamSpec

from mcp.server import MCPServer
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from . import book, render, settings
from .errors import NotebookError
from .notes import readable
from .store import take_news

P = ParamSpec("P")
log = logging.getLogger("notebook")
_called = threading.Event()


class Tools:
    """A decorator that makes a function a tool of the server, and leaves it a plain function."""

    def __init__(self, server: MCPServer) -> None:
        self._server = server
        self._parameters: dict[str, dict[str, inspect.Parameter]] = {}
        server.middleware.append(self._check_arguments)

    def __call__(
        self,
        *,
        read_only: bool = False,
        destructive: bool = False,
        idempotent: bool = False,
        files: bool = False,
    ) -> Callable[[Callable[P, str]], Callable[P, str]]:
        """A tool for `files` is offered only if folders are granted, and names them."""
        hints = ToolAnnotations(
            read_only_hint=read_only,
            destructive_hint=destructive,
            idempotent_hint=idempotent or read_only,
            open_world_hint=False,
        )

        def register(function: Callable[P, str]) -> Callable[P, str]:
            tool = answering(ToolError)(function)
            description = " ".join((function.__doc__ or "").split())
            if files:
                if not (folders := _granted()):
                    return tool
                description += f" Allowed folders: {folders}."
            self._server.add_tool(
                tool, description=description, annotations=hints, structured_output=False
            )
            self._parameters[function.__name__] = dict(inspect.signature(function).parameters)
            return tool

        return register

    async def _check_arguments(
        self, ctx: ServerRequestContext[Any, Any], call_next: CallNext
    ) -> HandlerResult:
        """The SDK ignores unknown arguments, which would turn a slip into a wrong answer."""
        params = ctx.params if ctx.method == "tools/call" else None
        if params and isinstance(arguments := params.get("arguments") or {}, dict):
            name = str(params.get("name"))
            if name in self._parameters and (fault := _fault(self._parameters[name], arguments)):
                valid = ", ".join(self._parameters[name]) or "none"
                text = render.reply([], f"{fault} The arguments of {name} are: {valid}.")
                return CallToolResult(content=[TextContent(type="text", text=text)], is_error=True)
        return await call_next(ctx)


def _granted() -> str:
    with suppress(NotebookError):  # Unreadable settings must not stop the launch; calls report it.
        return readable(", ".join(map(str, settings.granted_folders())))
    return ""


def _fault(parameters: dict[str, inspect.Parameter], arguments: dict[str, object]) -> str:
    for name, value in arguments.items():
        if name not in parameters:
            return f"Unknown argument {name[:100]!r}."
        if isinstance(parameters[name].default, int):
            if isinstance(value, bool) or not isinstance(value, int | float | str):
                return f"{name} must be a whole number."
        elif not isinstance(value, str):
            return f"{name} must be a string."
    missing = [n for n, p in parameters.items() if p.default is p.empty and n not in arguments]
    return f"{missing[0]} is required." if missing else ""


@asynccontextmanager
async def embedding_in_background(_: MCPServer) -> AsyncIterator[None]:
    """Have new notes embedded soon after launch and after each call, but never during one."""
    stopping = threading.Event()

    def watch() -> None:
        while _called.wait() and not stopping.wait(1):
            _called.clear()
            with suppress(NotebookError):  # The next call will report it.
                book.current().embed_later()

    # Reading a large notebook in makes many objects and no cycles; looking for some is wasted.
    gc.set_threshold(50_000)
    _called.set()
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        _called.set()


def answering(failure: type[Exception]) -> Callable[[Callable[P, str]], Callable[P, str]]:
    """Put any news at the top of a function's reply, and raise its errors as `failure`."""

    def decorate(function: Callable[P, str]) -> Callable[P, str]:
        @functools.wraps(function)
        def answer(*args: P.args, **kwargs: P.kwargs) -> str:
            try:
                text = function(*args, **kwargs)
            except Exception as error:
                raise failure(render.reply(take_news(), _message(error))) from None
            _called.set()
            return render.reply(take_news(), text)

        return answer

    return decorate


def _message(error: Exception) -> str:
    if isinstance(error, NotebookError):
        return str(error)
    kind = type(error).__name__  # Its own message may quote a note, so only its place is logged.
    log.error("%s\n%s", kind, "".join(traceback.format_tb(error.__traceback__)))
    return f"Internal error ({kind}). `claude-notebook doctor` may name the cause."
