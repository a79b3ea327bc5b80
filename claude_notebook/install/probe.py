"""Launches a server and talks to it over stdio, as a host does, without importing the SDK."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path
from typing import Any

from .. import settings
from ..disk import disk
from ..errors import NotebookError

TIMEOUT = 60  # seconds, as a host allows
_PASSED_ON = (
    *("HOME", "LOGNAME", "USER", "TMPDIR"),
    *("APPDATA", "LOCALAPPDATA", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE"),
)


def host_environment() -> dict[str, str]:
    """The little that a host passes on to a server."""
    path = os.environ.get("PATH", "") if sys.platform == "win32" else "/usr/bin:/bin"
    return {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {"PATH": path}


class Probe(AbstractContextManager["Probe"]):
    def __init__(self, command: Sequence[str], variables: Mapping[str, str] | None = None) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._ids = itertools.count(1)
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            cwd=os.path.abspath(os.sep),
            env=host_environment() | dict(variables or {}),
        )
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin, self.process.stdout

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._input.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(10)
        self.kill()
        self.process.wait()
        self._output.close()
        self._log.close()

    def kill(self) -> None:
        self.process.kill()
        with suppress(OSError):
            self._input.close()  # This also ends a server that `uv run` started for us.

    def log(self) -> str:
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def start(self) -> list[dict[str, Any]]:
        """Shake hands, and return the server's tools."""
        client = {"name": "claude-notebook", "version": "1"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        self.request("initialize", hello)
        self._write({"method": "notifications/initialized"})
        return list(self.request("tools/list", {})["tools"])

    def call(self, tool: str, /, **arguments: object) -> str:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        text: str = result["content"][0]["text"]
        if result.get("isError"):
            raise NotebookError(text)
        return text

    def request(self, method: str, params: Mapping[str, object]) -> Any:
        self.send(method, params)
        return self.receive()

    def send(self, method: str, params: Mapping[str, object]) -> None:
        self._write({"id": next(self._ids), "method": method, "params": params})

    def receive(self) -> Any:
        """The next result."""
        for line in self._output:
            try:
                message = json.loads(line)
            except ValueError:
                raise NotebookError(
                    f"The server printed {line[:200]!r}, which is not JSON."
                ) from None
            if "error" in message:
                raise NotebookError(message["error"]["message"])
            if "result" in message:
                return message["result"]
        raise NotebookError(f"The server ended without answering. {self.log()[-600:].strip()}")

    def _write(self, message: dict[str, object]) -> None:
        with suppress(OSError, ValueError):  # If the server has ended, `receive` will say why.
            self._input.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
            self._input.flush()


def try_out(command: Sequence[str], variables: Mapping[str, str]) -> None:
    """Have a server save, read and find a note in a scratch notebook, or raise the cause."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as at_the_end:
        scratch = Path(os.path.realpath(folder), "scratch.txt")
        at_the_end.callback(disk.remove_folder, settings.state_folder(scratch))
        given = {**variables, settings.FILE: str(scratch), settings.MODEL: ""}
        try:
            server = at_the_end.enter_context(Probe(command, given))
        except OSError as error:
            raise NotebookError(f"Cannot start {command[0]}: {error.strerror}.") from error
        watchdog = threading.Timer(TIMEOUT, server.kill)
        watchdog.start()
        at_the_end.callback(watchdog.cancel)

        # Another notebook server would ignore the scratch path, and write to real notes.
        if not {"browse_notes", "undo"} <= {tool["name"] for tool in server.start()}:
            raise NotebookError("The entry starts some other server.")
        server.call("add_note", text="Trial ☃")
        replies = server.call("read_note"), server.call("search_notes", query="trial")
        if not (all("Trial ☃" in reply for reply in replies) and scratch.exists()):
            raise NotebookError("The server did not give back the note that it saved.")
