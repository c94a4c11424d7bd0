"""Tools from MCP servers. Each server is started, reported and restarted here, on one event loop for them all."""

import asyncio
import re
import shlex
import tempfile
import threading
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from langchain_core.tools import BaseTool, ToolException

from glassloop.config.errors import ExplainedError, summary
from glassloop.config.keys import hide_keys
from glassloop.log.captions import shorten
from glassloop.runtime.tool_boundary import TIMES_ITSELF
from glassloop.runtime.toolbox import VALID_NAME, Toolbox

from .config_file import entry_of, servers_in
from .connection import UNKNOWN_OUTCOME, Connection, ConnectionLost, FailedResult
from .oauth import Login, NoLogin, saved_login

START_TIMEOUT = 60  # long enough for npx or uvx to fetch a server

_running: list["McpServer"] = []  # keeps them from being collected, since an event loop holds its tasks weakly


def add_mcp_tools(toolbox: Toolbox, file: Path, timeout: float) -> None:
    written, loop = servers_in(file), asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="mcp", daemon=True).start()
    servers = [McpServer(name, entry, timeout, loop, toolbox.problems) for name, entry in written.items()]
    _running.extend(servers)
    starting = [asyncio.run_coroutine_threadsafe(server.start(), loop) for server in servers]
    found = [(server, tool) for server, started in zip(servers, starting, strict=True) for tool in started.result()]

    uses = Counter([*toolbox.tools, *(tool.name for _, tool in found)])
    for server, tool in found:
        name = tool.name
        if uses[name] > 1 or not VALID_NAME.fullmatch(name):
            name = _free_name(f"{server.name}_{name}" if uses[name] > 1 else name, {*uses, *toolbox.tools})
            why = "another tool has that name" if uses[tool.name] > 1 else "providers refuse that name"
            toolbox.problems.append(f"The tool {tool.name!r} of MCP server {server.name!r} is called {name}, as {why}.")
        toolbox.tools[name] = server.tool_named(tool, name)


class McpTool(BaseTool):
    """Passes on every argument. LangChain's own tool would keep one named `config` or `run_manager` for itself."""

    call: Callable[[dict[str, Any]], Any]

    def _run(self, /, **arguments: Any) -> Any:
        return self.call(arguments)

    async def _arun(self, /, **arguments: Any) -> Any:
        return await asyncio.to_thread(self.call, arguments)


class McpServer:
    def __init__(
        self, name: str, written: Any, timeout: float, loop: asyncio.AbstractEventLoop, problems: list[str]
    ) -> None:
        self.name, self._written, self._timeout, self._loop, self._problems = name, written, timeout, loop, problems
        self._log = tempfile.TemporaryFile("a+", encoding="utf-8", errors="replace")  # noqa: SIM115
        self._connection: Connection | None = None
        self._login: Login | NoLogin | None = None
        self._tools: dict[str, BaseTool] = {}
        self._connecting = asyncio.Lock()
        self._problem = ""

    async def start(self) -> list[BaseTool]:
        with suppress(ToolException):
            await self._connect()
        return list(self._tools.values())

    def tool_named(self, tool: BaseTool, name: str) -> BaseTool:
        def call(arguments: dict[str, Any]) -> Any:
            return asyncio.run_coroutine_threadsafe(self._call(tool.name, arguments), self._loop).result()

        hints = (tool.metadata or {}).get("mcp", {}).get("tool", {}).get("annotations", {})
        metadata = {"mcp_server": self.name, "side_effects": not hints.get("read_only_hint"), TIMES_ITSELF: True}
        described = {field: getattr(tool, field) for field in ("description", "args_schema")}
        return McpTool(name=name, call=call, metadata=metadata, handle_tool_error=_content_of_failure, **described)

    async def _call(self, name: str, arguments: dict[str, Any]) -> Any:
        connection = await self._connect()
        if name not in self._tools:
            raise ToolException(f"The MCP server {self.name!r} no longer has this tool. Go on without it.")
        try:
            return await connection.call(name, arguments, self._timeout)
        except (ToolException, ConnectionLost) as error:
            if wants_login := self._wants_login():
                await self._drop(connection, wants_login)
                raise ToolException(f"The MCP server {self.name!r} wants a new login. Tell the user.") from error
            if isinstance(error, ToolException):
                raise
            await self._drop(connection, f"stopped answering. {self._last_error()}It is tried again at the next call.")
            raise ToolException(f"The MCP server {self.name!r} stopped answering. {UNKNOWN_OUTCOME}") from error

    async def _connect(self) -> Connection:
        async with self._connecting:
            if self._connection:
                return self._connection
            connection, timeout = None, min(START_TIMEOUT, self._timeout)
            try:
                self._log.truncate(0)
                self._login = saved_login(self.name, entry := entry_of(self._written))
                connection = Connection(entry, self._login, self._log)
                tools = await asyncio.wait_for(connection.open(), timeout)
            except Exception as error:
                reason = self._last_error() or _reason(error, timeout)
                self._report(self._wants_login() or f"did not start. {reason}".strip())
                if connection:
                    await connection.close()
                raise ToolException(f"The MCP server {self.name!r} is not running. Tell the user.") from error
            self._report("")
            self._connection, self._tools = connection, {tool.name: tool for tool in tools}
            return connection

    async def _drop(self, connection: Connection, problem: str) -> None:
        if self._connection is connection:  # another call may have found it out first
            self._connection = None
            self._report(problem)
            await connection.close()

    def _wants_login(self) -> str:
        """The problem to report, if it does."""
        if not (self._login and self._login.is_needed):
            return ""
        command = f"glassloop mcp-login {shlex.quote(self.name)} --mcp FILE"
        return f'wants a login, or a key in its "headers". Whoever runs Glassloop can log in with: {command}'

    def _last_error(self) -> str:
        self._log.seek(0)
        lines = [line for line in deque(self._log, maxlen=20) if re.search(r"\w", line)]
        line = next((line for line in reversed(lines) if re.search("error", line, re.I)), lines[-1] if lines else "")
        return f"It said: {shorten(hide_keys(line), 300).removesuffix('.')}. " if line else ""

    def _report(self, problem: str) -> None:
        """Replaces this server's entry in the list of problems. Empty text clears it."""
        if self._problem:
            self._problems.remove(self._problem)
        self._problem = hide_keys(f"The MCP server {self.name!r} {problem}") if problem else ""
        if self._problem:
            self._problems.append(self._problem)


def _content_of_failure(error: ToolException) -> Any:
    """The server's own content, which may have images. Other errors go on to the tool boundary."""
    if not isinstance(error, FailedResult):
        raise error
    return error.content


def _reason(error: BaseException, timeout: float) -> str:
    if isinstance(error, ExplainedError):
        return str(error)
    if isinstance(error, TimeoutError):
        return f"It gave no answer in {timeout:g} s. Check that it speaks MCP."
    # The MCP client does not tell a refused key from any other HTTP error.
    return f'{summary(error).removesuffix(".")}. Check its command or URL, and any key in its "env" or "headers".'


def _free_name(wanted: str, taken: set[str]) -> str:
    name = re.sub(r"[^\w-]", "_", wanted, flags=re.ASCII)[:60] or "tool"
    return next(each for each in (name, *(f"{name}_{n}" for n in range(2, len(taken) + 3))) if each not in taken)
