"""What becomes of a function's result: its notices, its errors, and the deadline."""

import asyncio
import functools
import logging
import threading
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar, copy_context
from typing import ParamSpec

from mcp.server.mcpserver.exceptions import ResourceError

from ..errors import NotebookError
from ..replies import pages
from ..storage.notebook import current
from .background import called

P = ParamSpec("P")

DEADLINE = 50.0  # seconds; a host gives up on a call after about 60
STILL_AT_WORK = (
    "This is taking long, as it can when very many notes change at once. It may still be carried "
    'out. Try again in a minute, but look at browse_notes(show="changes") before repeating a write.'
)
log = logging.getLogger("notebook")
_threads = ThreadPoolExecutor(40)  # as many as the SDK has; Python waits for them at its exit
_given_up: ContextVar[threading.Event] = ContextVar("given_up")  # on the call that is running


def as_resource(function: Callable[P, str]) -> Callable[P, Awaitable[str]]:
    """Give a resource the notices, errors and deadline that a tool has."""
    return in_time(answering(function, ResourceError, for_the_chat), ResourceError)


def for_the_chat(text: str) -> str:
    """A reply of bounded length, with any notices at its top."""
    return pages.reply(_notices(), text)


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


def in_time(function: Callable[P, str], failure: type[Exception]) -> Callable[P, Awaitable[str]]:
    """Run a function in a thread. If it is cancelled or late, it finishes with nobody waiting."""

    @functools.wraps(function)
    async def answer(*args: P.args, **kwargs: P.kwargs) -> str:
        given_up, context = threading.Event(), copy_context()
        context.run(_given_up.set, given_up)
        work = _threads.submit(lambda: context.run(function, *args, **kwargs))
        try:
            async with asyncio.timeout(DEADLINE):
                return await asyncio.wrap_future(work)
        except TimeoutError:
            raise failure(STILL_AT_WORK) from None
        finally:
            given_up.set()

    return answer


def _notices() -> list[str]:
    with suppress(NotebookError):  # The reply itself says that the settings are at fault.
        return pages.notices(current().take_notices(_given_up.get(None)))
    return []


def _message(error: Exception) -> str:
    if isinstance(error, NotebookError):
        return str(error)
    kind = type(error).__name__  # Its own message may quote a note, so only its place is logged.
    log.error("%s\n%s", kind, "".join(traceback.format_tb(error.__traceback__)))
    return f"Internal error ({kind}). The app's log says where. Try again, or restart the app."
