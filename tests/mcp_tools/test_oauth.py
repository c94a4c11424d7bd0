"""OAuth through the real client, against FastMCP's own authorization server on loopback."""

import os
import threading
from pathlib import Path

import httpx
import pytest
import uvicorn
from mcp.server.auth.settings import ClientRegistrationOptions
from mcp.shared.auth import OAuthClientInformationFull

from glassloop.cli import run
from glassloop.mcp_tools import load_libraries
from glassloop.replay.export import as_json, export_of
from tests.mcp_tools.test_mcp import STDIO, file_of
from tests.support.browser import free_port, is_listening
from tests.support.chat import PROBES, Chat, until
from tests.support.server import call

pytestmark = pytest.mark.slow

LOG_IN = ["mcp-login", "shop", "--mcp", "mcp.json"]


@pytest.fixture
def shop(home):
    """The authorization server of an MCP server, whose one tool tells the caller's token. It allows every login."""
    load_libraries()
    from fastmcp import FastMCP
    from fastmcp.server.auth.providers.in_memory import InMemoryOAuthProvider
    from fastmcp.server.dependencies import get_access_token

    url = f"http://127.0.0.1:{(port := free_port())}"
    provider = InMemoryOAuthProvider(base_url=url, client_registration_options=ClientRegistrationOptions(enabled=True))
    app = FastMCP("shop", auth=provider)
    app.tool(lambda: f"You are {get_access_token().token}", name="whoami")
    served = uvicorn.Server(uvicorn.Config(app.http_app(), port=port, log_level="error", timeout_graceful_shutdown=1))
    threading.Thread(target=served.run, daemon=True).start()
    until(lambda: served.started)
    os.environ["GLASSLOOP_MCP_TOKENS"] = str(home / "tokens")
    file_of(shop={"url": f"{url}/mcp"})
    yield provider
    served.should_exit = True


@pytest.fixture
def opened(monkeypatch):
    """The pages that were opened in a browser, which follows each to its end."""
    pages = []

    def visit(url):
        back = httpx.URL(httpx.get(url).headers["location"])
        until(lambda: is_listening(back.port))
        httpx.get(back)

    def open_page(url):
        pages.append(url)
        threading.Thread(target=visit, args=[url], daemon=True).start()

    monkeypatch.setattr("webbrowser.open", open_page)
    return pages


def whoami(chat, server):
    server.will(call("whoami"))
    assert chat.ask().answered
    return server.told()[-1]


def test_a_login_is_saved_renewed_and_hidden_and_only_the_command_opens_a_browser(shop, opened, server, home, capfd):
    [problem] = Chat("--mcp", "mcp.json").workspace.toolbox().problems
    assert problem.endswith("can log in with: glassloop mcp-login shop --mcp FILE") and not (opened or shop.clients)

    assert run(LOG_IN) == 0 and opened[0] in capfd.readouterr().err
    [file] = (home / "tokens").iterdir()
    assert file.stat().st_mode & 0o077 == 0
    chat, tokens = Chat("--mcp", "mcp.json"), [*shop.access_tokens, *shop.refresh_tokens]
    assert whoami(chat, server) == "You are [key hidden]"

    shop.access_tokens.clear()
    assert whoami(chat, server) == "You are [key hidden]"
    tokens += [*shop.access_tokens, *shop.refresh_tokens]
    Path("export.json").write_text(as_json(export_of(chat.store, "test")), encoding="utf-8")
    kept = b"".join(file.read_bytes() for file in home.iterdir() if file.is_file())
    assert len(set(tokens)) == 4 and not any(token.encode() in kept for token in tokens)
    assert run(["replay", "export.json", "--mcp", "mcp.json", "--tools", PROBES]) == 0

    shop.access_tokens.clear()
    shop.refresh_tokens.clear()
    assert "wants a new login" in whoami(chat, server) and len(opened) == 1
    assert "mcp-login shop" in chat.workspace.toolbox().problems[0]
    assert run(LOG_IN) == 0
    assert whoami(chat, server) == "You are [key hidden]" and not chat.workspace.toolbox().problems

    assert run([*LOG_IN, "--forget"]) == 0 and not list((home / "tokens").iterdir())


def test_an_app_that_was_registered_beforehand_is_used(shop, opened, home, capfd):
    app = {"clientId": "ours", "clientSecret": "${SHOP_APP}", "callbackPort": free_port()}
    file_of(shop={"url": f"{shop.base_url}mcp", "oauth": app})
    shop.clients["ours"] = OAuthClientInformationFull(
        client_id="ours",
        client_secret="the-secret-of-our-app",
        token_endpoint_auth_method="client_secret_post",
        redirect_uris=[f"http://localhost:{app['callbackPort']}/callback"],
    )
    os.environ["SHOP_APP"] = "the-secret-of-our-app"
    assert run(LOG_IN) == 0 and list(shop.clients) == ["ours"]
    os.environ["SHOP_APP"] = "a-wrong-secret-of-ours"
    [saved] = [file.read_text() for file in (home / "tokens").iterdir()]
    assert run(LOG_IN) == 1 and "The login to shop failed" in capfd.readouterr().err
    assert [file.read_text() for file in (home / "tokens").iterdir()] == [saved]


@pytest.mark.parametrize(("name", "fault"), [("shop", "has no login: it is a command"), ("shpo", "It has: shop.")])
def test_a_login_that_cannot_be_made_is_refused_with_its_cause(home, capfd, name, fault):
    assert run(["mcp-login", name, "--mcp", file_of(shop=STDIO | {"auth": "oauth"})]) == 2
    assert fault in capfd.readouterr().err
