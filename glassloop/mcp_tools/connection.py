"""One session with one MCP server, through FastMCP's client. A call that fails does not end it."""

import asyncio
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

import httpx2
from fastmcp import Client
from fastmcp.client.elicitation import ElicitResult
from fastmcp.client.transports import ClientTransport, SSETransport, StdioTransport, StreamableHttpTransport
from langchain.mcp import MCPAdapter
from langchain_core.tools import BaseTool, ToolException
from mcp import MCPError, types

from glassloop.config.errors import UsageError, summary
from glassloop.log.find_attachments import Block
from glassloop.log.to_json import text_of, to_json
from glassloop.runtime.exit_with_parent import exiting_with_parent

from .config_file import ServerEntry
from .results import asks_to_open, content_of, text_block, words_of

LONGEST_CALL = 3600  # seconds, however much progress it reports
HEALTH_CHECK = 5  # seconds; a server that takes longer is busy, and not gone
UNKNOWN_OUTCOME = "The call may have taken effect, so do not repeat it."


class FailedResult(ToolException):
    """A result that the server marked as an error."""

    def __init__(self, content: list[Block]) -> None:
        super().__init__(text_of(content))
        self.content = content


class ConnectionLost(Exception):
    """The server has gone, or has forgotten this session."""


class Connection:
    def __init__(self, entry: ServerEntry, auth: httpx2.Auth | None = None, log: TextIO | None = None) -> None:
        """A command's stderr goes to `log`."""
        self._client: Client[Any] = Client(_transport(entry, auth, log), elicitation_handler=self._decline)
        # The client would throw away a result that misses its schema, though the tool has run. `call` checks it.
        self._client._session_kwargs["validate_tool_results"] = False  # type: ignore[typeddict-unknown-key]
        self._notes: dict[object, list[Block]] = {}  # for the model, by running call

    async def open(self) -> list[BaseTool]:
        """Gives the tools as LangChain's adapter describes them."""
        adapter = await MCPAdapter(self._client).__aenter__()
        return await adapter.list_tools()

    async def close(self) -> None:
        with suppress(Exception):
            await self._client.close()  # type: ignore[no-untyped-call]

    async def call(self, name: str, arguments: dict[str, Any], patience: float) -> list[Block]:
        """Raises `ToolException` with words for the model, or `ConnectionLost`. Progress renews the `patience`."""
        notes = self._notes[call := object()] = []
        try:
            result = await self._result_of(name, arguments, patience)
        except TimeoutError as error:
            raise ToolException(
                f"The server gave no answer in time, and was told to cancel. {UNKNOWN_OUTCOME}"
            ) from error
        except Exception as error:
            if await self._is_lost():
                raise ConnectionLost from error
            words = f"{summary(error).removesuffix('.')}. {UNKNOWN_OUTCOME}"
            if isinstance(error, MCPError) and error.code != types.CONNECTION_CLOSED:
                words = words_of(error)
            raise ToolException(text_of([text_block(words), *notes])) from error
        finally:
            del self._notes[call]
        if result.is_error:
            raise FailedResult([*content_of(result), *notes])
        try:
            await self._client.session.validate_tool_result(name, result)
        except RuntimeError as misfit:
            notes.append(text_block(f"[The result misses the tool's outputSchema. {str(misfit).splitlines()[0]}]"))
        return [*content_of(result), *notes]

    async def _result_of(self, name: str, arguments: dict[str, Any], patience: float) -> types.CallToolResult:
        async def wait_longer(progress: float, total: float | None, message: str | None) -> None:
            with suppress(RuntimeError):  # the wait is over
                silence.reschedule(asyncio.get_running_loop().time() + patience)

        async with asyncio.timeout(max(patience, LONGEST_CALL)), asyncio.timeout(patience) as silence:
            return await self._client.call_tool_mcp(name, arguments, progress_handler=wait_longer)

    async def _is_lost(self) -> bool:
        """Asks the server, since an error does not say whether it is the call's or the connection's."""
        try:
            await asyncio.wait_for(self._client.list_tools(cache_mode="bypass"), HEALTH_CHECK)
        except Exception as error:
            return not isinstance(error, TimeoutError)
        return False

    async def _decline(self, message: str, form: object, asked: types.ElicitRequestParams, context: object) -> Any:
        """Answers a question from the server. To pause the graph for it would run the call's siblings again."""
        if len(self._notes) == 1:  # a question does not say which call it is from
            [notes] = self._notes.values()
            words = f"The server asked the user {to_json(message)}. Glassloop cannot pass that on, and declined."
            if isinstance(asked, types.ElicitRequestURLParams):
                words = asks_to_open(asked.url, message)
            notes.append(text_block(f"[{words}]"))
        return ElicitResult[Any](action="decline")


def _transport(entry: ServerEntry, auth: httpx2.Auth | None, log: TextIO | None) -> ClientTransport:
    if entry.command:
        command, *args = exiting_with_parent(_program(entry), *entry.args)
        cwd = str(Path(entry.cwd).expanduser()) if entry.cwd else None
        return StdioTransport(command, args, entry.env, cwd, log_file=log)
    if entry.type == "sse" or (not entry.type and re.search(r"/sse/?($|\?)", entry.url)):
        return SSETransport(entry.url, headers=entry.headers, auth=auth)
    return StreamableHttpTransport(entry.url, headers=entry.headers, auth=auth)


def _program(entry: ServerEntry) -> str:
    command, folder = Path(entry.command).expanduser(), Path(entry.cwd).expanduser().absolute()
    if not folder.is_dir():
        raise UsageError(f'Its "cwd", {entry.cwd}, is not a folder. Correct it.')
    named = entry.command if command.name == entry.command else str(folder / command)
    if found := shutil.which(named, path=entry.env.get("PATH")):
        return found
    if " " in entry.command and not entry.args:
        raise UsageError('Its "command" must be only the program. Put each word after that in "args".')
    raise UsageError(f"There is no program {entry.command!r}. Install it, or give its whole path.")
