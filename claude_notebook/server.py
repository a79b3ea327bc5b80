"""What the SDK needs around the tools in notebook.py."""

import asyncio
import dataclasses
import functools
import gc
import logging
import threading
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar, copy_context
from typing import Any, ParamSpec, TypeGuard

from mcp.server import MCPServer
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver.exceptions import ResourceError, ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from . import settings
from .actions.replies import reply
from .errors import NotebookError
from .search import searches
from .storage.notebooks import current
from .storage.notices import News
from .text.strings import readable
from .transfer import copies

P = ParamSpec("P")
Schema = dict[str, Any]

# For each type in a schema, the values that can be read as it, and its name in an error
_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "string": ((str,), "a string"),
    "integer": ((int, float, str), "a whole number"),
    "boolean": ((bool, str), "true or false"),
    "array": ((list, str), "a list of strings"),
}


class Tools:
    """A decorator that makes a function a tool of the server, and leaves it a plain function."""

    def __init__(self, server: MCPServer) -> None:
        self._server = server
        self._schemas: dict[str, Schema] = {}
        self._writers: set[str] = set()  # the tools whose failure an undo must know of
        server.middleware.append(self._middleware)
        # Building the schemas, and reading a large notebook in, make many objects that stay.
        # Looking for garbage among them as often as usual would add a tenth to the launch.
        gc.set_threshold(50_000)

    def __call__(
        self,
        title: str,
        *,
        read_only: bool = False,
        destructive: bool = False,
        idempotent: bool = False,
        is_undo: bool = False,
        files: bool = False,
        is_offered: bool = True,
        always_loaded: bool = False,
        view: str = "",
        for_the_view: bool = False,
    ) -> Callable[[Callable[P, str]], Callable[P, str]]:
        """A tool for `files` is offered only if folders are granted, and names them.

        `view` is the resource that a host may draw for each call. A tool `for_the_view` is called
        by that alone, so its reply is not cut, and leaves the notices for the chat. Claude Code
        shows its model only the name of a tool that is not `always_loaded`.
        """
        meta: dict[str, Any] | None = None
        if view:  # Older hosts look under the flat key.
            meta = {"ui": {"resourceUri": view}, "ui/resourceUri": view}
        if for_the_view:
            meta = {"ui": {"visibility": ["app"]}}
        if always_loaded:
            meta = {"anthropic/alwaysLoad": True}
        hints = ToolAnnotations(
            read_only_hint=read_only,
            destructive_hint=destructive,
            idempotent_hint=idempotent or read_only,
            open_world_hint=False,
        )

        def register(function: Callable[P, str]) -> Callable[P, str]:
            tool = answering(function, ToolError, readable if for_the_view else for_the_chat)
            if not (read_only or is_undo or for_the_view):
                self._writers.add(function.__name__)
                tool = _noting_refusal(tool)
            description = " ".join((function.__doc__ or "").split())
            folders = _granted() if files else ""
            if not is_offered or (files and not folders):
                return tool
            description += f" Folders: {folders}." if files else ""
            self._server.add_tool(
                in_time(tool, ToolError, is_write=not read_only),
                title=title,
                description=description,
                annotations=hints,
                meta=meta,
                structured_output=False,
            )
            return tool

        return register

    async def _middleware(
        self, ctx: ServerRequestContext[Any, Any], call_next: CallNext
    ) -> HandlerResult:
        if not self._schemas:
            tools = await self._server.list_tools()
            self._schemas = {tool.name: tool.input_schema for tool in tools}
        params = ctx.params or {}
        name, given = str(params.get("name")), params.get("arguments") or {}
        if ctx.method == "tools/list":
            return _shortened(await call_next(ctx))
        if not (ctx.method == "tools/call" and name in self._schemas and isinstance(given, dict)):
            return await call_next(ctx)
        schema = self._schemas[name]
        result: HandlerResult
        _was_reached.set(was_reached := threading.Event())
        if _is_strings(also := given.get("also")):  # It is words, so models may send a list.
            given = given | {"also": " ".join(also)}
        if fault := _fault(schema, given):
            valid = ", ".join(schema["properties"]) or "none"
            text = reply(News(), f"{fault} The arguments of {name} are: {valid}.")
            result = CallToolResult(content=[TextContent(type="text", text=text)], is_error=True)
        else:
            params = {**params, "arguments": _as_meant(schema, given)}
            result = await call_next(dataclasses.replace(ctx, params=params))
        if name in self._writers and not was_reached.is_set():  # Its arguments were refused.
            _writer.submit(_note_refusal)
        return result


def _noting_refusal(tool: Callable[P, str]) -> Callable[P, str]:
    @functools.wraps(tool)
    def write(*args: P.args, **kwargs: P.kwargs) -> str:
        try:
            return tool(*args, **kwargs)
        except ToolError:
            _note_refusal()
            raise

    return write


def _note_refusal() -> None:
    with suppress(NotebookError):
        current().note_refusal()


def _granted() -> str:
    with suppress(NotebookError):  # Unreadable settings must not stop the launch; calls report it.
        return readable(", ".join(map(str, settings.granted_folders())))
    return ""


def _shortened(listing: HandlerResult) -> HandlerResult:
    """A schema's titles repeat its names, and an empty default says nothing. Both cost context."""
    for tool in listing["tools"] if isinstance(listing, dict) else []:
        for part in (tool["inputSchema"], *tool["inputSchema"]["properties"].values()):
            part.pop("title", None)
            if part.get("default", True) in ("", 0):
                del part["default"]
    return listing


def _fault(schema: Schema, arguments: dict[str, object]) -> str:
    """The SDK ignores unknown arguments, which would turn a slip into a wrong answer."""
    for name, value in arguments.items():
        if name not in schema["properties"]:
            return f"Unknown argument {name[:100]!r}."
        types, wanted = _TYPES[schema["properties"][name]["type"]]
        if value is not None and type(value) not in types:
            return f"{name} must be {wanted}."
    missing = [name for name in schema.get("required", []) if arguments.get(name) is None]
    return f"{missing[0]} is required." if missing else ""


def _is_strings(value: object) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _as_meant(schema: Schema, arguments: dict[str, object]) -> dict[str, object]:
    """Models send null for an argument that they leave out, and one string for a list of one."""
    meant = {name: value for name, value in arguments.items() if value is not None}
    for name, value in meant.items():
        is_list = schema["properties"][name]["type"] == "array"
        if is_list and isinstance(value, str) and not value.startswith('["'):
            meant[name] = [value]
    return meant


DEADLINE = 50.0  # seconds; a host gives up on a call after about 60
STILL_AT_WORK = (
    "This is taking long, as it can when very many notes change at once. It may still be carried "
    'out. Try again in a minute, but look at browse_notes(show="changes") before repeating a write.'
)
log = logging.getLogger("notebook")
# Python waits for these threads at its exit. Writes share one, so they keep the order sent.
_readers, _writer = ThreadPoolExecutor(40), ThreadPoolExecutor(1)
_last_write: list[Future[str]] = []
_given_up: ContextVar[threading.Event] = ContextVar("given_up")  # on the call that is running
_was_reached: ContextVar[threading.Event] = ContextVar("was_reached")  # its tool's function


def as_resource(function: Callable[P, str]) -> Callable[P, Awaitable[str]]:
    """Give a resource the notices, errors and deadline that a tool has."""
    return in_time(answering(function, ResourceError, for_the_chat), ResourceError)


def for_the_chat(text: str) -> str:
    """A reply of bounded length, with any notices at its top."""
    return reply(_news(), text)


def answering(
    function: Callable[P, str], failure: type[Exception], finish: Callable[[str], str]
) -> Callable[P, str]:
    """Have a function's reply finished for its reader, and raise its errors as `failure`."""

    @functools.wraps(function)
    def answer(*args: P.args, **kwargs: P.kwargs) -> str:
        called.set()
        for name in [name for name in kwargs if kwargs[name] is None]:
            del kwargs[name]  # From Python as from a model, None stands for the default.
        try:
            text = function(*args, **kwargs)
        except Exception as error:
            raise failure(finish(_message(error))) from None
        called.set()  # A slow call may have outlasted the pause.
        return finish(text)

    return answer


def in_time(
    function: Callable[P, str], failure: type[Exception], is_write: bool = False
) -> Callable[P, Awaitable[str]]:
    """Run a function in a thread. If it is cancelled or late, it finishes with nobody waiting."""

    @functools.wraps(function)
    async def answer(*args: P.args, **kwargs: P.kwargs) -> str:
        _was_reached.get(threading.Event()).set()
        given_up, context = threading.Event(), copy_context()
        context.run(_given_up.set, given_up)
        sent_before = [write for write in _last_write if not write.done()]

        def run() -> str:
            wait(sent_before)
            return context.run(function, *args, **kwargs)

        work = (_writer if is_write else _readers).submit(run)
        if is_write:
            _last_write[:] = [work]
        try:
            async with asyncio.timeout(DEADLINE):
                return await asyncio.wrap_future(work)
        except TimeoutError:
            raise failure(STILL_AT_WORK) from None
        finally:
            given_up.set()

    return answer


def _news() -> News:
    with suppress(NotebookError):  # The reply itself says that the settings are at fault.
        notebook = current()
        copies.look(notebook)
        return notebook.take_notices(_given_up.get(None))
    return News()


def _message(error: Exception) -> str:
    if isinstance(error, NotebookError):
        return str(error)
    kind = type(error).__name__  # Its own message may quote a note, so only its place is logged.
    log.error("%s\n%s", kind, "".join(traceback.format_tb(error.__traceback__)))
    return f"Internal error ({kind}). The app's log says where. Try again, or restart the app."


PAUSE = 1.0  # seconds
called = threading.Event()  # is set by each call


@asynccontextmanager
async def lifespan(_: MCPServer) -> AsyncIterator[None]:
    """While the server runs, have search made ready a moment after launch and after calls."""
    stopping = threading.Event()

    def in_the_background() -> None:
        if not (stopping.wait(PAUSE) or called.is_set()):
            with suppress(NotebookError):  # The next call will report it.
                searches.get_ready(current())
        while not stopping.is_set():
            with suppress(NotebookError):
                searches.embed_later(current())
            called.wait()
            stopping.wait(PAUSE)
            called.clear()

    with suppress(NotebookError):
        current()  # From now on, this server's chat is told of every loss.
    threading.Thread(target=in_the_background, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        called.set()
