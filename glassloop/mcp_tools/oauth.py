"""OAuth for an MCP server, through FastMCP's client. Only `glassloop mcp-login` opens a browser.

Everything else uses and renews the tokens that it saved, so a visitor to a hosted Glassloop can never start a login.
"""

import webbrowser
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import aclosing, suppress
from pathlib import Path

import httpx2
from fastmcp.client.auth import OAuth
from mcp.client.auth import OAuthFlowError

from .config_file import ServerEntry
from .token_file import TokenFile, token_path


class NoLogin(httpx2.Auth):
    """For a server that has no saved tokens. It notes whether the server wants some."""

    is_needed = False

    def auth_flow(self, request: httpx2.Request) -> Generator[httpx2.Request, httpx2.Response, None]:
        if (yield request).status_code == 401:
            self.is_needed = True


class LoginRanOut(OAuthFlowError):
    """The server wants the person to log in, and no browser may be opened."""


class Login(OAuth):
    """Sends and renews the tokens in a file. When they run out it opens a browser, but only if it has `announce`."""

    is_needed = False

    def __init__(self, entry: ServerEntry, file: Path, announce: Callable[[str], None] | None = None) -> None:
        self._announce, app = announce, entry.oauth
        super().__init__(
            entry.url,
            client_name="Glassloop",
            token_storage=TokenFile(file),
            client_id=app.client_id or None,
            client_secret=app.client_secret or None,
            issuer=app.issuer or None,
            callback_port=app.callback_port or None,
        )

    async def async_auth_flow(self, request: httpx2.Request) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        """The library renews a saved token only once it has expired, but a server may refuse it before that."""
        for is_last_try in (False, True):
            try:
                async with aclosing(super().async_auth_flow(request)) as flow:
                    with suppress(StopAsyncIteration):
                        response = yield await anext(flow)
                        while True:
                            response = yield await flow.asend(response)
                return
            except LoginRanOut:
                saved = await self.token_storage_adapter.get_tokens()  # which another process may have renewed
                if is_last_try or not (saved and saved.refresh_token):
                    self.is_needed = True
                    raise
                await self.token_storage_adapter.set_tokens(saved.model_copy(update={"expires_in": -1}))
                await self._initialize()

    async def redirect_handler(self, authorization_url: str) -> None:
        if not self._announce:
            raise LoginRanOut
        self.is_needed = True
        if not authorization_url.startswith(("https://", "http://")):
            raise OAuthFlowError("Its login page has no web address.")
        self._announce(authorization_url)
        webbrowser.open(authorization_url)


def saved_login(name: str, entry: ServerEntry) -> Login | NoLogin | None:
    """None for a server that needs no login: a command, or one whose entry has its own credentials."""
    if not entry.can_log_in:
        return None
    file = token_path(name, entry)
    return Login(entry, file) if file.is_file() else NoLogin()
