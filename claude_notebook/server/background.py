"""What the server does between calls."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from mcp.server import MCPServer

from ..actions import searching
from ..errors import NotebookError
from ..storage.notebook import current

PAUSE = 1.0  # seconds
called = threading.Event()  # is set by each call


@asynccontextmanager
async def lifespan(_: MCPServer) -> AsyncIterator[None]:
    """While the server runs, have search made ready a moment after launch and after calls."""
    stopping = threading.Event()

    def in_the_background() -> None:
        if not (stopping.wait(PAUSE) or called.is_set()):
            with suppress(NotebookError):  # The next call will report it.
                searching.get_ready(current())
        while not stopping.is_set():
            with suppress(NotebookError):
                searching.embed_later(current())
            called.wait()
            stopping.wait(PAUSE)
            called.clear()

    with suppress(NotebookError):
        current()  # From now on, this server's chat is told of every loss.
    # Reading a large notebook in makes many objects and no cycles; looking for some is wasted.
    gc.set_threshold(50_000)
    threading.Thread(target=in_the_background, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        called.set()
