import base64
import importlib
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from glassloop.config.errors import UsageError
from glassloop.config.keys import hide_keys
from glassloop.config.model_spec import address_in_environment
from glassloop.log import approval
from glassloop.mcp_tools.config_file import entry_of, servers_in
from tests.mcp_tools import odd_shop
from tests.support.browser import free_port, is_listening
from tests.support.chat import COMMAND, IMPLEMENTATIONS, Chat, until
from tests.support.providers import SERVERS
from tests.support.server import call, calls

pytestmark = pytest.mark.slow

SHOP, QUIET = str(Path(__file__).with_name("shop.py")), {"FASTMCP_CHECK_FOR_UPDATES": "off"}
STDIO = {"command": sys.executable, "args": [SHOP], "env": QUIET | {"PRICE": 7}}
ODD = {"command": sys.executable, "args": [odd_shop.__file__]}


def file_of(**servers):
    Path("mcp.json").write_text(json.dumps({"mcpServers": servers}))
    return "mcp.json"


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return bool(state.strip()) and "Z" not in state


@pytest.fixture
def over_http():
    processes = []

    def start(transport, port):
        processes.append(subprocess.Popen([sys.executable, SHOP, transport, str(port)], env=os.environ | QUIET))
        until(lambda: is_listening(port))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def test_a_stdio_server_works_in_every_implementation_beside_servers_that_do_not(home, server):
    broken = {"command": sys.executable, "args": ["-c", "import absent"]}
    file = file_of(shop=STDIO, broken=broken, gone={"command": "no-such"}, off={"disabled": True})
    chat = Chat("--mcp", file)
    assert sorted(chat.workspace.toolbox().problems) == [
        "The MCP server 'broken' did not start. It said: ModuleNotFoundError: No module named 'absent'.",
        "The MCP server 'gone' did not start. There is no program 'no-such'. Install it, or give its whole path.",
        "The tool 'add' of MCP server 'shop' is called shop_add, as another tool has that name.",
        "The tool 'shop.photo' of MCP server 'shop' is called shop_photo, as providers refuse that name.",
    ]
    for agent in IMPLEMENTATIONS:
        chat.thread = agent
        wanted = [("price", {"item": "tea"}), ("shop_add", {"item": "tea"}), ("add", {"a": 1, "b": 2})]
        server.will(calls(*wanted, ("price", {"item": "moon"}), ("shop_photo", {}), ("price", {})))
        turn = chat.ask(agent=agent)
        assert server.told()[:5] == ["tea: 7", "added tea", "3", "That is not for sale.", "[image/png, 1 kB]"]
        assert server.images() == [base64.b64encode(b"not really a picture").decode()]
        assert [made.status == "error" for made in turn.tool_calls.values()] == [False, False, False, True, False, True]


def test_every_argument_arrives_and_structured_content_comes_back(home, server):
    chat = Chat("--mcp", file_of(shop=STDIO))
    reserved = {"config": {"a": 1}, "run_manager": "b", "callbacks": "c", "self": "d"}
    for chat.thread in IMPLEMENTATIONS:
        server.will(calls(("configure", reserved), ("stock", {}), ("stock", {"summary": "One item."})))
        assert chat.ask(agent=chat.thread).answered
        assert server.told() == ['[{"a":1},"b","c","d"]', '{"tea":3}', 'One item.\n{"tea":3}']
    [offered] = [tool["function"] for tool in server.requests[0]["tools"] if tool["function"]["name"] == "configure"]
    assert offered["parameters"]["properties"].keys() == reserved.keys()


def test_a_published_server_works_with_every_provider(home, serve_model):
    """The reference server `mcp-server-time`, from PyPI."""
    file = file_of(time={"command": sys.executable, "args": ["-m", "mcp_server_time", "--local-timezone", "UTC"]})
    chat = Chat("--mcp", file, "--tools", "calculator")
    assert chat.workspace.toolbox().problems == []
    noon = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
    for chat.thread in SERVERS:
        provider = serve_model(chat.thread)
        chat.settings = replace(chat.settings, server=address_in_environment("openai"))
        provider.will(calls(("convert_time", noon), ("get_current_time", {"timezone": "Nowhere"})))
        converted, refused = chat.ask(model=provider.model).tool_calls.values()
        assert "T21:00:00+09:00" in converted.result and converted.result.count("time_difference") == 1
        assert refused.status == "error" and "Nowhere" in refused.result


def test_tools_need_approval_unless_they_only_read(home, server):
    chat = Chat("--mcp", file_of(shop=STDIO), "--agent", "create_agent", "--middleware", "approval")
    server.will(calls(("price", {"item": "tea"}), ("shop_add", {"item": "tea"})))
    [interrupt] = chat.ask().pause.interrupts
    assert [request.name for request in approval.requests_in(interrupt)] == ["shop_add"]
    assert chat.answer({"decisions": [approval.approve()]}).answered
    assert server.told() == ["tea: 7", "added tea"]


def test_a_call_that_goes_wrong_tells_the_model_why_and_leaves_the_server_running(home, server):
    chat = Chat("--mcp", file_of(odd=ODD))
    expected = {
        "misfit": ("success", '{"count":"three"}', "misses the tool's outputSchema", "is not of type 'integer'"),
        "unstructured": ("success", "Three.", "misses the tool's outputSchema"),
        "connect": ("error", f"open {odd_shop.ADDRESS} first", "Connect your card."),
        "ask": ("success", "decline", f"open {odd_shop.ADDRESS} first"),
        "refuse": ("error", "error -32602: The date must be a weekday."),
        "invalid": ("error", "No basket is open."),
        "sing": ("success", "A song.\n[audio: not shown]"),
        "calls": ("success", "misfit unstructured connect ask refuse invalid sing"),
    }
    server.will(*map(call, expected))
    made = chat.ask().tool_calls.values()
    for each, told, (status, *parts) in zip(made, server.told(), expected.values(), strict=True):
        assert each.status == status and all(part in told for part in parts), told
    assert chat.workspace.toolbox().problems == []


def test_progress_extends_the_time_out_and_a_silent_call_is_cancelled(home, server):
    """The work outlasts the time-out however slow the machine. The server starts within a long one."""
    chat = Chat("--mcp", file_of(odd=ODD))
    servers = importlib.import_module("glassloop.mcp_tools.servers")
    servers._running[-1]._timeout = 3
    engine = chat.workspace.engine_for(chat.setup)
    engine.build(chat.setup, chat.settings.server)
    engine.limits = engine.limits.model_copy(update={"timeout": 3})
    server.will(call("work", {"seconds": 3.5}), call("hang"), call("calls"))
    assert chat.ask().answered
    worked, silent, heard = server.told()
    assert (worked, heard) == ("Worked.", "work hang cancelled") and "no answer in time" in silent


def test_a_server_that_dies_is_reported_and_started_again(home, server):
    chat = Chat("--mcp", file_of(shop=STDIO), "--tools", "calculator")
    problems = chat.workspace.toolbox().problems
    server.will(call("die"))
    assert chat.ask().answered
    assert "'shop' stopped answering. The call may have taken effect" in server.told()[0]
    assert "'shop' stopped answering" in problems[-1]
    server.will(call("price", {"item": "tea"}))
    chat.ask()
    assert server.told()[1] == "tea: 7"
    assert "stopped answering" not in " ".join(problems)


@pytest.mark.parametrize(("transport", "path"), [("http", "mcp"), ("sse", "sse")])
def test_an_http_server_works_and_its_loss_is_reported(home, server, over_http, transport, path):
    process = over_http(transport, port := free_port())
    file = file_of(shop={"url": f"http://127.0.0.1:{port}/{path}"}, down={"url": f"http://127.0.0.1:{free_port()}/mcp"})
    chat = Chat("--mcp", file)
    assert "'down' did not start" in chat.workspace.toolbox().problems[0]
    server.will(call("price", {"item": "tea"}))
    chat.ask()
    process.kill()
    process.wait()
    server.will(call("price", {"item": "tea"}))
    assert chat.ask().answered
    assert server.told()[0] == "tea: 5"
    assert "'shop' stopped answering" in server.told()[1]


def test_nothing_that_a_server_started_outlives_glassloop(home, server):
    server.will(call("linger"))
    assert subprocess.run([COMMAND, "ask", "--mcp", file_of(shop=STDIO), "Go"], capture_output=True).returncode == 0
    for pid in server.told()[0].split():
        until(lambda pid=pid: not is_running(pid))


def test_the_file_of_vs_code_and_its_variables_are_understood(home):
    os.environ["SHOP_PASS"] = "a-pass-that-is-private"
    headers = {"Authorization": "Bearer ${env:SHOP_PASS}", "Mode": "${MODE:-fast}"}
    written = {"servers": {"shop": {"type": "http", "url": "http://127.0.0.1/", "headers": headers}}}
    (file := home / "mcp.json").write_bytes(json.dumps(written).encode("utf-8-sig"))
    entry = entry_of(servers_in(file)["shop"])
    assert entry.headers == {"Authorization": "Bearer a-pass-that-is-private", "Mode": "fast"}
    assert hide_keys("a-pass-that-is-private") == "[key hidden]"


COMMENTED = """// Servers
{
  /* one,
     only */
  "servers": {
    "shop": {"command": "${userHome}${/}shop", "args": ["http://a//b", "/*,]",],},  // mine
  },
}"""


def test_comments_and_trailing_commas_are_allowed(home):
    (file := home / "mcp.json").write_text(COMMENTED)
    entry = entry_of(servers_in(file)["shop"])
    assert (entry.command, entry.args) == (str(Path.home() / "shop"), ["http://a//b", "/*,]"])
    file.write_text(COMMENTED.replace("${/}", "\\"))
    with pytest.raises(UsageError, match=r"line 6, column 37\. Write each backslash twice"):
        servers_in(file)


@pytest.mark.parametrize(
    ("entry", "fault"),
    [
        ("npx shop", "must be an object"),
        ({}, 'either a "command" or a "url"'),
        ({"command": "npx", "args": "-y shop"}, '"args" is wrong. Input should be a valid list'),
        ({"url": "http://127.0.0.1:1", "headers": {"Authorization": "Bearer\xa0abc"}}, "header 'Authorization' has"),
        ({"url": "localhost:8000"}, "with http://"),
        ({"command": "npx", "env": {"A": "${NOT_SET}"}}, "needs NOT_SET, which is not set"),
        ({"command": "npx", "env": {"A": "${input:key}"}}, "a prompt of VS Code's"),
    ],
)
def test_an_entry_that_is_wrong_is_refused_with_its_cause(entry, fault):
    with pytest.raises(UsageError, match=fault):
        entry_of(entry)


def test_a_file_with_no_servers_is_refused(home):
    Path("mcp.json").write_text('{"shop": {"command": "npx"}}')
    with pytest.raises(UsageError, match='has no "mcpServers" object'):
        Chat("--mcp", "mcp.json")
