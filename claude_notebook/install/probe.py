"""Launches a server and talks to it over stdio, as a host does, without importing the SDK."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

from ..errors import NotebookError

_PASSED_ON = (
    *("HOME", "LOGNAME", "USER", "TMPDIR"),
    *("APPDATA", "LOCALAPPDATA", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE"),
)


def host_environment() -> dict[str, str]:
    """The little that a host passes on to a server."""
    path = os.environ.get("PATH", "") if sys.platform == "win32" else "/usr/bin:/bin"
    return {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {"PATH": path}


class Probe:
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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        assert self.process.stdin and self.process.stdout
        with suppress(OSError):
            self.process.stdin.close()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self.process.stdout.close()
        self._log.close()

    def kill(self) -> None:
        """Closing its input also ends a server that `uv run` started for us."""
        assert self.process.stdin
        self.process.kill()
        with suppress(OSError):
            self.process.stdin.close()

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
        assert self.process.stdout
        for line in self.process.stdout:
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
        assert self.process.stdin
        with suppress(OSError, ValueError):  # If the server has ended, `receive` will say why.
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
            self.process.stdin.flush()
