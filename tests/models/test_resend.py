"""A recorded request goes out again as it was edited, and a key goes only to its own server."""

import json

import pytest

from glassloop.config.errors import UsageError
from glassloop.config.limits import Limits
from glassloop.config.model_spec import ModelAddress
from glassloop.log import wire
from glassloop.log.inspection import Inspection
from glassloop.log.to_json import text_of
from glassloop.models.resend import RequestToResend, Resend, address_for
from tests.support.chat import KEY, Chat
from tests.support.server import calls, refuse, say


def last_request(model):
    """Of a turn in which the model called two tools."""
    model.will(calls(("add", {"a": 1, "b": 2}), ("pay", {"to": "Bo"})), say("Three."))
    turn = Chat("--model", model.model).ask("Say the sum")
    request = Inspection(turn, [], []).request(turn.replies[-1].call)
    return RequestToResend(request.url, wire.read_request(request.url, request.body)), request.body


def resend(recorded, body, spec, server="", **options):
    attempt = Resend(recorded, body, spec, address_for(spec, server, Chat().settings.server), Limits(), **options)
    attempt.run()
    return attempt


def test_the_edited_request_goes_to_the_same_server_with_all_else_unchanged(provider):
    recorded, body = last_request(provider)
    provider.will(say("Drei", "."))
    attempt = resend(recorded, edited := body.replace("Say the sum", "Auf Deutsch"), provider.model, recorded.server)
    assert (attempt.error, attempt.reply["content"]) == ("", "Drei.")
    assert provider.requests[-1] == json.loads(edited)
    assert provider.keys[-1] == provider.keys[-2] and provider.visits[-1][0] == provider.visits[-2][0]


def test_any_providers_request_can_go_to_another(provider, serve_model):
    recorded, body = last_request(provider)
    target = serve_model("gemini" if provider.model.startswith("anthropic") else "anthropic")
    target.will(say("Also three."))
    attempt = resend(recorded, body, target.model)
    assert (attempt.error, text_of(attempt.reply["content"])) == ("", "Also three.")
    sent = wire.read_request(target.visits[-1][0], target.bodies[-1].decode())
    assert "helpful assistant" in str(sent.messages[0]) and "Add two integers" in str(sent.tools)
    assert ["3" in str(target.told()[0]), "paid Bo" in str(target.told()[1])] == [True, True]
    assert provider.keys[-1] not in target.keys


def test_the_model_field_decides_the_model_and_no_tool_runs(home, server):
    recorded, body = last_request(server)
    runs = Chat().runs
    server.will(calls(("pay", {"to": "Eve"})))
    attempt = resend(recorded, body, "openai:other", recorded.server)
    assert (server.requests[-1]["model"], attempt.reply["tool_calls"][0]["args"]) == ("other", {"to": "Eve"})
    assert Chat().runs == runs


def test_a_recorded_server_that_no_key_belongs_to_gets_none(home, server):
    assert address_for("openai:x", server.url, ModelAddress()).key == KEY
    elsewhere = address_for("openai:x", "http://127.0.0.1:1/v1", ModelAddress("http://127.0.0.1:2/v1", "typed"))
    assert (elsewhere.url, elsewhere.key) == ("http://127.0.0.1:1/v1", "")


def test_an_imported_request_names_no_server():
    assert RequestToResend("/v1/chat/completions", wire.read_request("", "{}")).server == ""


def test_a_visitors_own_options_are_left_out(home, server):
    recorded, body = last_request(server)
    resend(recorded, json.dumps(json.loads(body) | {"n": 100, "model": "dear"}), server.model, only_messages=True)
    assert "n" not in server.requests[-1] and server.requests[-1]["model"] == "scripted"


def test_a_refusal_is_told_without_the_key(home, server):
    recorded, body = last_request(server)
    server.will(refuse(400, f"bad temperature for {KEY}"))
    error = resend(recorded, body, server.model).error
    assert "HTTP 400" in error and "bad temperature" in error and KEY not in error


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"messages": [', "not JSON"),
        ("[]", "JSON object"),
        ('{"messages": [{"role": "tool", "content": "3", "tool_call_id": "x"}]}', "no call before it"),
        ('{"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}', "same provider"),
    ],
)
def test_a_request_that_cannot_be_sent_is_refused_with_its_cause(home, body, cause):
    with pytest.raises(UsageError, match=cause):
        resend(RequestToResend("/v1/chat/completions", wire.read_request("", "{}")), body, "anthropic:any")
