"""The least that an SDK server can do: the floor for every figure."""

import os

from mcp.server import MCPServer

mcp = MCPServer("bare")


@mcp.tool(structured_output=False)
def empty() -> str:
    return "ok"


@mcp.tool(structured_output=False)
def append(text: str) -> str:
    with open(os.path.expanduser("~/bare.txt"), "a", encoding="utf-8") as file:
        file.write(text + "\n")
        file.flush()
        os.fsync(file.fileno())
    return "ok"


if __name__ == "__main__":
    mcp.run()
