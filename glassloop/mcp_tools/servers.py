"""Tools from MCP servers, through LangChain's adapter. Their sessions live on one event loop of their own."""

import asyncio
import logging
import os
import re
import shutil
import tempfile
import threading
import warnings
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from glassloop.config.errors import ExplainedError, UsageError, summary
from glassloop.config.keys import hide_keys
from glassloop.log.words import shorten
from glassloop.runtime.exit_with_parent import exiting_with_parent
from glassloop.runtime.toolbox import VALID_NAME, Toolbox

from .config_file import Entry, entry_of, servers_in
from .results import content_of

if TYPE_CHECKING:
    from fastmcp import Client

from glassloop.config.install import install_hint

START_TIMEOUT = 60  # long enough for npx or uvx to fetch a server

_running: list["McpServer"] = []  # keeps them from being collected, since an event loop holds its tasks weakly


def add_mcp_tools(toolbox: Toolbox, file: Path, timeout: float) -> None:
    written = servers_in(file)
    os.environ.setdefault("FASTMCP_CHECK_FOR_UPDATES", "off")
    os.environ.setdefault("FASTMCP_LOG_ENABLED", "false")  # errors are reported in our words, with keys hidden
    logging.getLogger("mcp").addHandler(logging.NullHandler())
    try:
        with warnings.catch_warnings(action="ignore"):  # the adapter warns that it is in beta
            import langchain.mcp  # noqa: F401
    except ImportError as error:
        raise UsageError(f"--mcp needs a package that is not installed. {install_hint('mcp')}") from error

    loop = asyncio.new_event_loop()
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
        self._client: Client[Any] | None = None
        self._tools: dict[str, StructuredTool] = {}
        self._connecting = asyncio.Lock()
        self._problem = ""

    async def start(self) -> list[StructuredTool]:
        with suppress(ToolException):
            await self._connect()
        return list(self._tools.values())

    def tool_named(self, tool: StructuredTool, name: str) -> BaseTool:
        def call(arguments: dict[str, Any]) -> Any:
            return asyncio.run_coroutine_threadsafe(self._call(tool.name, arguments), self._loop).result()

        hints = (tool.metadata or {}).get("mcp", {}).get("tool", {}).get("annotations", {})
        metadata = {"mcp_server": self.name, "side_effects": not hints.get("read_only_hint")}
        described = {field: getattr(tool, field) for field in ("description", "args_schema", "handle_tool_error")}
        return McpTool(name=name, call=call, metadata=metadata, **described)

    async def _call(self, name: str, arguments: dict[str, Any]) -> Any:
        client = await self._connect()
        if not (name in self._tools and (call := self._tools[name].coroutine)):
            raise ToolException(f"The MCP server {self.name!r} no longer has this tool. Go on without it.")
        try:
            blocks, artifact = await call(**arguments)
        except NotImplementedError as error:
            raise ToolException("The tool gave audio, which cannot be passed on. Tell the user.") from error
        except Exception as error:
            if isinstance(error, ToolException) and not _is_lost(error.__cause__):
                raise
            if self._client is client:
                self._client = None
                self._report(f"stopped answering. {self._last_error()}It is tried again at the next call.")
                with suppress(Exception):
                    await client.close()  # type: ignore[no-untyped-call]
            text = (
                f"The MCP server {self.name!r} stopped answering. The call may have taken effect, so do not repeat it."
            )
            raise ToolException(text) from error
        return content_of(blocks, (artifact or {}).get("structured_content"))

    async def _connect(self) -> "Client[Any]":
        from langchain.mcp import MCPAdapter

        async with self._connecting:
            if self._client:
                return self._client
            client, timeout = None, min(START_TIMEOUT, self._timeout)
            try:
                client = self._new_client(entry_of(self._written))
                async with asyncio.timeout(timeout):
                    adapter = await MCPAdapter(client).__aenter__()  # never left: the session lasts as long as we do
                    tools = await adapter.list_tools()
            except Exception as error:
                self._report(f"did not start. {self._last_error() or _reason(error, timeout)}".strip())
                if client:
                    with suppress(Exception):
                        await client.close()  # type: ignore[no-untyped-call]
                raise ToolException(f"The MCP server {self.name!r} is not running. Tell the user.") from error
            self._report("")
            self._client, self._tools = client, {t.name: t for t in tools if isinstance(t, StructuredTool)}
            return client

    def _new_client(self, entry: Entry) -> "Client[Any]":
        from fastmcp import Client
        from fastmcp.client.elicitation import ElicitResult
        from fastmcp.client.transports import ClientTransport, SSETransport, StdioTransport, StreamableHttpTransport

        async def decline(*_: Any) -> Any:
            """The adapter would call `interrupt()`, and going on would then run the call's siblings again."""
            return ElicitResult[Any](action="decline")

        transport: ClientTransport
        if entry.command:
            command, *args = exiting_with_parent(_program(entry), *entry.args)
            self._log.truncate(0)
            cwd = str(Path(entry.cwd).expanduser()) if entry.cwd else None
            transport = StdioTransport(command, args, entry.env, cwd, log_file=self._log)
        elif entry.type == "sse" or (not entry.type and re.search(r"/sse/?($|\?)", entry.url)):
            transport = SSETransport(entry.url, headers=entry.headers)
        else:
            transport = StreamableHttpTransport(entry.url, headers=entry.headers)
        return Client(transport, elicitation_handler=decline, timeout=self._timeout)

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


def _program(entry: Entry) -> str:
    command, folder = Path(entry.command).expanduser(), Path(entry.cwd).expanduser().absolute()
    if not folder.is_dir():
        raise UsageError(f'Its "cwd", {entry.cwd}, is not a folder. Correct it.')
    named = entry.command if command.name == entry.command else str(folder / command)
    if found := shutil.which(named, path=entry.env.get("PATH")):
        return found
    if " " in entry.command and not entry.args:
        raise UsageError('Its "command" must be only the program. Put each word after that in "args".')
    raise UsageError(f"There is no program {entry.command!r}. Install it, or give its whole path.")


def _is_lost(cause: BaseException | None) -> bool:
    """Whether the connection failed, and not merely the call."""
    from mcp import MCPError
    from mcp.types import CONNECTION_CLOSED, INVALID_REQUEST

    # A server that has restarted does not know our session, and calls the request invalid.
    return cause.code in (CONNECTION_CLOSED, INVALID_REQUEST) if isinstance(cause, MCPError) else cause is not None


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
