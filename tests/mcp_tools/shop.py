"""A real MCP server: over stdio, or over HTTP if it is given a transport and a port."""

import os
import signal
import subprocess
import sys

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.tools import ToolResult
from fastmcp.utilities.types import Image

shop = FastMCP("shop")


@shop.tool(annotations={"readOnlyHint": True})
def price(item: str) -> str:
    """Look up a price."""
    if item == "moon":
        raise ToolError("That is not for sale.")
    return f"{item}: {os.environ.get('PRICE', '5')}"


@shop.tool
def add(item: str) -> str:
    """Add to the basket. One of the probes has this name too."""
    return f"added {item}"


@shop.tool(name="shop.photo")
def photo() -> Image:
    """Show the shop."""
    return Image(data=b"not really a picture", format="png")


@shop.tool
def configure(config: dict, run_manager: str, callbacks: str, self: str) -> list:
    """Takes the names that LangChain keeps for itself."""
    return [config, run_manager, callbacks, self]


@shop.tool
def stock(summary: str = "") -> ToolResult:
    """Gives its data only as structured content."""
    return ToolResult(content=summary or [], structured_content={"tea": 3})


@shop.tool
def die() -> str:
    """End the server."""
    os._exit(1)


@shop.tool
def linger() -> str:
    """Become hard to end, and give the ids of the server's processes."""
    helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"], stdin=subprocess.DEVNULL)
    return f"{os.getpid()} {helper.pid}"


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    where = {"transport": sys.argv[1], "host": "127.0.0.1", "port": int(sys.argv[2])} if sys.argv[1:] else {}
    shop.run(show_banner=False, log_level="ERROR", **where)
    signal.pause()
