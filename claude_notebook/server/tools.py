"""Makes a function a tool: its annotations and schema, and the checks on its arguments."""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec

from mcp.server import MCPServer
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from .. import settings
from ..errors import NotebookError
from ..replies import pages
from ..storage.history import UNDO
from ..storage.notebook import current
from ..text.strings import readable
from .answers import answering, for_the_chat, in_time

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

    def __call__(
        self,
        *,
        read_only: bool = False,
        destructive: bool = False,
        idempotent: bool = False,
        files: bool = False,
        view: str = "",
        for_the_view: bool = False,
    ) -> Callable[[Callable[P, str]], Callable[P, str]]:
        """A tool for `files` is offered only if folders are granted, and names them.

        `view` is the resource that a host may draw for each call. A tool `for_the_view` is called
        by that alone, so its reply is not cut, and leaves the notices for the chat.
        """
        meta: dict[str, Any] | None = {"ui": {"resourceUri": view}} if view else None
        if for_the_view:
            meta = {"ui": {"visibility": ["app"]}}
        hints = ToolAnnotations(
            read_only_hint=read_only,
            destructive_hint=destructive,
            idempotent_hint=idempotent or read_only,
            open_world_hint=False,
        )

        def register(function: Callable[P, str]) -> Callable[P, str]:
            tool = answering(function, ToolError, readable if for_the_view else for_the_chat)
            description = " ".join((function.__doc__ or "").split())
            if files:
                if not (folders := _granted()):
                    return tool
                description += f" Allowed folders: {folders}."
            if not read_only and function.__name__ != UNDO:
                self._writers.add(function.__name__)
            self._server.add_tool(
                in_time(tool, ToolError),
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
        if fault := _fault(schema, given):
            self._note_failure_of(name)
            valid = ", ".join(schema["properties"]) or "none"
            text = pages.reply([], f"{fault} The arguments of {name} are: {valid}.")
            return CallToolResult(content=[TextContent(type="text", text=text)], is_error=True)
        params = {**params, "arguments": _as_meant(schema, given)}
        result = await call_next(dataclasses.replace(ctx, params=params))
        if isinstance(result, dict) and result.get("isError"):
            self._note_failure_of(name)
        return result

    def _note_failure_of(self, name: str) -> None:
        """A write can fail here, or in the SDK's own checks, before its action has begun."""
        if name in self._writers:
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
            if part.get("default") == "":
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


def _as_meant(schema: Schema, arguments: dict[str, object]) -> dict[str, object]:
    """Models send null for an argument that they leave out, and one string for a list of one."""
    meant = {name: value for name, value in arguments.items() if value is not None}
    for name, value in meant.items():
        is_list = schema["properties"][name]["type"] == "array"
        if is_list and isinstance(value, str) and not value.startswith('["'):
            meant[name] = [value]
    return meant
