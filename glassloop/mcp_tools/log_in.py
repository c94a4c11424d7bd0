"""Logs in to an MCP server in the browser, and saves its tokens. A login that fails leaves the saved ones."""

import asyncio
import tempfile
from collections.abc import Callable
from pathlib import Path

from glassloop.config.errors import ExplainedError, UsageError, summary
from glassloop.config.keys import hide_keys

from .config_file import ServerEntry
from .connection import Connection
from .oauth import Login
from .token_file import token_path

PATIENCE = 330  # seconds; the library gives the person 300 of them
NO_REGISTRATION = 'If it lets no new app register, make one with its provider and put that under "oauth" in its entry.'


def log_in(name: str, entry: ServerEntry, announce: Callable[[str], None]) -> int:
    """Gives the number of the server's tools. `announce` gets the address of the login page."""
    if not entry.can_log_in:
        raise UsageError(f"{name} has no login: it is a command, or its entry has credentials of its own.")
    file = token_path(name, entry)
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            login = Login(entry, new := Path(folder, file.name), announce)
            tools = asyncio.run(_count_tools(name, Connection(entry, login)))
            if not login.is_needed:
                raise UsageError(f"{name} asked for no login, so there is nothing to save.")
            new.replace(file)
    except OSError as error:
        cure = "Check its permissions, or set GLASSLOOP_MCP_TOKENS."
        raise ExplainedError(f"The tokens cannot be saved in {file.parent}: {error.strerror}. {cure}") from error
    return tools


def forget(name: str, entry: ServerEntry) -> None:
    token_path(name, entry).unlink(missing_ok=True)


async def _count_tools(name: str, connection: Connection) -> int:
    try:
        return len(await asyncio.wait_for(connection.open(), PATIENCE))
    except Exception as error:
        cause = hide_keys(summary(error)).removesuffix(".")
        cure = NO_REGISTRATION if "regist" in cause.lower() else "Check its URL, and try again."
        raise ExplainedError(f"The login to {name} failed. {cause}. {cure}") from error
    finally:
        await connection.close()
