"""A call that is whole runs exactly once. One that is not never runs, and the model is told why."""

import json

import pytest
from langchain_core.messages import AIMessage, ToolMessage

from glassloop.log import captions
from glassloop.models.prepare_history import acceptable
from tests.support.chat import IMPLEMENTATIONS, Chat
from tests.support.server import Script, call, calls, say

pytestmark = pytest.mark.filterwarnings("ignore:Pydantic serializer")  # pytest drops the filter that the product sets

ONE, TWO = '{"a": 1, "b": 2}', '{"a": 3, "b": 4}'
USAGE = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}


def part(args="", name=None, **fields):
    return {"tool_calls": [{"function": {"name": name, "arguments": args}, **fields}]}


def stream(*parts, finish="tool_calls"):
    return Script(list(parts), finish)


def raw(**chunk):
    return f"data: {json.dumps(chunk)}\n\n".encode()


def body(content, kind):
    return Script([content.encode()], finish=None, headers={"Content-Type": kind})


def marks(turn):
    return " | ".join(mark for step in turn.steps.values() for mark in captions.marks(step))


def add(args, **fields):
    return part(args, "add", **fields)


NOT_STREAMED = {"choices": [{"message": {"content": None} | add(ONE, id="x"), "finish_reason": "tool_calls"}]}

# The reply, the sums that the model is then told, and the repair that is marked.
WHOLE = {
    "no id": (calls(("add", ONE, None), ("add", TWO, "")), ["3", "7"], "id was missing"),
    "one id for two calls": (calls(("add", ONE, "x"), ("add", TWO, "x")), ["3", "7"], "id was repeated"),
    "an id with spaces": (call("add", ONE, "my call"), ["3"], "not valid"),
    "an id with half a character": (call("add", ONE, "\ud83d"), ["3"], "not valid"),
    "a number for an id": (call("add", ONE, 5), ["3"], ""),
    "the name in every chunk": (
        stream(add("", index=0, id="x"), add(ONE[:5], index=0), add(ONE[5:], index=0), add("", index=0)),
        ["3"],
        "name came more than once",
    ),
    "a new id in every chunk": (stream(add(ONE[:5], index=0, id="x"), add(ONE[5:], index=0, id="y")), ["3"], "name"),
    "the name in pieces": (stream(part("", "a", index=0, id="x"), part(ONE, "dd", index=0)), ["3"], ""),
    "the call twice": (stream(add(ONE, index=0, id="x"), add(ONE, index=0, id="x")), ["3"], "more than once"),
    "the call twice, in pieces": (
        stream(add(ONE, index=0, id="x"), add("", index=0, id="x"), part(ONE[:5], index=0), part(ONE[5:], index=0)),
        ["3"],
        "more than once",
    ),
    "the arguments twice": (stream(add(ONE, index=0, id="x"), part(ONE, index=0)), ["3"], "more than once"),
    "empty arguments first": (stream(add("{}", index=0, id="x"), part(ONE, index=0)), ["3"], "more than once"),
    "empty arguments last": (stream(add(ONE, index=0, id="x"), part("{}", index=0)), ["3"], "more than once"),
    "an object for arguments": (stream(add(json.loads(ONE), index=0, id="x")), ["3"], ""),
    "no index": (stream(add("", id="x"), part(ONE), add("", id="y"), part(TWO)), ["3", "7"], ""),
    "no index and no id": (stream(add(ONE), add(TWO)), ["3", "7"], "id was missing"),
    "one index for two calls": (stream(add(ONE, index=0, id="x"), add(TWO, index=0, id="y")), ["3", "7"], ""),
    "one index and one id for two calls": (
        stream(add(ONE, index=0, id="x"), add("", index=0, id="x"), part(TWO[:5], index=0), part(TWO[5:], index=0)),
        ["3", "7"],
        "id was repeated",
    ),
    "two calls interleaved": (
        stream(add("", index=0, id="x"), add("", index=1, id="y"), part(TWO, index=1), part(ONE, index=0)),
        ["3", "7"],
        "",
    ),
    "two identical calls": (calls(("add", ONE), ("add", ONE)), ["3", "3"], ""),
    "two identical calls with one index": (stream(add(ONE, index=0, id="x"), add(ONE, index=0, id="y")), ["3"] * 2, ""),
    "no finish signal": (calls(("add", ONE), finish=None), ["3"], ""),
    "the wrong finish signal": (calls(("add", ONE), finish="stop"), ["3"], ""),
    "a drop in the next chunk": (stream(add(ONE, index=0, id="x"), b'data: {"choi\n\n', finish=None), ["3"], ""),
    "no stream at all": (body(json.dumps(NOT_STREAMED, indent=1), "application/json"), ["3"], ""),
    "a stream labelled as JSON": (Script([add(ONE, id="x")], headers={"Content-Type": "application/json"}), ["3"], ""),
}

BROKEN = {
    "cut off by the limit": calls(("pay", '{"to": "bob@exa'), finish="length"),
    "cut off by a drop": calls(("pay", '{"to": "bob"'), finish=None),
    "cut off before the arguments": calls(("pay", ""), finish=None),
    "cut off inside a chunk": stream(part('{"to": "b', "pay", index=0, id="x"), b'data: {"choices": [{', finish=None),
    "cut off inside a character": stream(part('{"to": "b', "pay", index=0, id="x"), b'data: {"\xe4\xb8', finish=None),
    "cut off after half a character": calls(("pay", '{"to": "\ud83d'), finish="length"),
    "not JSON": call("pay", "{to: bob}"),
    "a list": call("pay", '["bob"]'),
    "text after the object": call("pay", '{"to": "bob"} and more'),
    "a number that JSON lacks": call("pay", '{"to": "bob", "sum": NaN}'),
    "nested without end": call("pay", '{"to": "bob", "x": ' + "[" * 220 + "]" * 220 + "}"),
}


@pytest.mark.parametrize("case", WHOLE)
def test_a_whole_call_runs_exactly_once(chat, server, case):
    reply, sums, repair = WHOLE[case]
    server.will(reply)
    turn = chat.ask()
    assert turn.answered, turn.end
    assert server.told() == sums
    assert len(chat.runs) == len(sums)
    assert repair in marks(turn) if repair else not marks(turn)


@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_call_never_runs(chat, server, case):
    server.will(BROKEN[case])
    turn = chat.ask()
    assert turn.answered, turn.end.traceback
    assert chat.runs == []
    assert "was not run. Send it again" in server.told()[0]
    assert "the call will not run" in marks(turn)
    assert chat.ask().answered


@pytest.mark.slow
def test_every_implementation_sends_the_same_requests_after_odd_replies(home, server):
    replies = [reply for reply, _, _ in WHOLE.values()] + list(BROKEN.values())
    sent = {}
    for agent in IMPLEMENTATIONS:
        chat = Chat("--agent", agent, "--max-model-calls", "50", thread=agent)
        server.bodies.clear()
        server.will(*replies)
        assert chat.ask().answered and chat.ask("And now?").answered
        sent[agent] = list(server.bodies)
    assert len(sent["scratch"]) == len(replies) + 2
    assert all(bodies == sent["scratch"] for bodies in sent.values())


@pytest.mark.parametrize("name", ["add", "pay"])
def test_a_whole_call_runs_after_a_broken_one_with_the_same_index(chat, server, name):
    server.will(stream(part('{"to": "b', name, index=0, id="x"), add(ONE, index=0, id="y")))
    chat.ask()
    assert chat.runs == [["add", {"a": 1, "b": 2}]]


@pytest.mark.parametrize("ending", [Script(), Script([raw(choices=[], usage=USAGE)], None)], ids=["reason", "usage"])
def test_a_finished_call_may_have_no_arguments(home, server, ending):
    server.will(stream(part("", "current_time", index=0, id="x"), *ending.parts, finish=ending.finish))
    [made] = Chat("--tools", "current_time").ask().tool_calls.values()
    assert made.args == {}


def test_an_id_from_an_earlier_turn_is_replaced(chat, server):
    server.will(call("add", ONE, "call_0"), say("3"), call("add", TWO, "call_0"))
    chat.ask()
    assert "id was repeated" in marks(chat.ask())
    assert server.told() == ["3", "7"]


@pytest.mark.parametrize("name", ["", "multi_tool_use.parallel", "add<|channel|>", "\ud83d"])
def test_a_name_that_providers_refuse_does_not_go_back(chat, server, name):
    server.will(call(name, ONE))
    assert chat.ask().answered
    assert server.requests[-1]["messages"][2]["tool_calls"][0]["function"]["name"].isidentifier()
    assert "There is no tool" in server.told()[0]


@pytest.mark.parametrize("reply", [say(), say(finish=None), say({"content": None}), body("", "application/json")])
def test_an_empty_reply_is_no_failure(chat, server, agent, reply):
    server.will(reply)
    turn = chat.ask("First", agent=agent)
    assert (turn.answered, turn.answer) == (True, "")
    assert chat.ask("Second", agent=agent).answered
    assert server.requests[-1]["messages"][-1]["content"] == "First\n\nSecond"


@pytest.mark.parametrize(
    ("reply", "mark"),
    [
        (say("Half an", finish="length"), "cut the reply short (length)"),
        (say("Half an", finish=None), "without a finish signal"),
        (say("Half an", b'data: {"choices": [{"del\n\n', finish=None), "without a finish signal"),
    ],
)
def test_text_that_is_cut_off_is_kept_and_marked(chat, server, reply, mark):
    server.will(reply)
    turn = chat.ask()
    assert turn.answer == "Half an"
    assert mark in marks(turn)


def test_halves_of_a_character_are_joined_or_replaced(chat, server, agent):
    asks = part('{"value": "\\ud83d"}', "echo", index=0, id="x")
    server.will(stream({"reasoning": "\udc00"}, asks), say("\ud83d", "\ude00 and \ud83d"))
    assert chat.ask("Why \udcff?", agent=agent, system_prompt="\udcff").answer == "😀 and �"
    assert server.told() == ["�"]
    assert chat.ask(agent=agent).answered


def test_a_running_total_of_tokens_counts_once(chat, server):
    chunks = [raw(choices=[{"delta": {"content": word}}], usage=USAGE) for word in "abc"]
    server.will(Script([*chunks, raw(choices=[{"delta": {}, "finish_reason": "stop"}], usage=USAGE)], None))
    assert chat.ask().tokens == (7, 3)


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
def test_reasoning_is_kept_and_goes_back_with_its_call(chat, server, agent, field):
    server.will(stream({field: "I should "}, {field: "add."}, add(ONE, index=0, id="x")), say({field: "Easy."}, "3"))
    assert [reply.reasoning for reply in chat.ask(agent=agent).replies] == ["I should add.", "Easy."]
    chat.ask(agent=agent)
    assert [m.get(field) for m in server.requests[-1]["messages"] if m["role"] == "assistant"] == [
        "I should add.",
        None,
    ]


def test_reasoning_in_blocks_is_kept_apart_from_the_answer_and_stays_here(chat, server):
    blocks = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": "Yes."}]
    server.will(stream(*({"content": [block]} for block in blocks), add(ONE, id="x")))
    reply = chat.ask().replies[0]
    assert (reply.reasoning, reply.text) == ("Hm.", "Yes.")
    assert server.requests[-1]["messages"][2].keys() == {"role", "content", "tool_calls"}


def test_another_model_on_the_same_server_gets_no_reasoning(chat, server):
    server.will(stream({"reasoning": "Mine alone."}, add(ONE, id="x", extra_content={"signature": "Mine alone."})))
    chat.ask()
    chat.ask(model="openai:another")
    assert b"Mine alone." in server.bodies[1] and b"Mine alone." not in server.bodies[2]


def test_a_long_id_from_elsewhere_is_shortened_for_openai():
    long = "chatcmpl-tool-" + "0123456789abcdef" * 2
    history = [AIMessage("", tool_calls=[{"id": long, "name": "add", "args": {}}]), ToolMessage("3", tool_call_id=long)]
    asks, result = acceptable(history, "api.openai.com gpt")
    assert asks.tool_calls[0]["id"] == result.tool_call_id == long[-40:]


def test_a_signature_goes_back_on_its_own_call(chat, server, agent):
    signed = {"google": {"thought_signature": "c2ln"}}
    server.will(stream(add(ONE, id="x"), add(TWO, id="y", extra_content=signed)))
    chat.ask(agent=agent)
    chat.ask(agent=agent)
    assert [made.get("extra_content") for made in server.requests[-1]["messages"][2]["tool_calls"]] == [None, signed]


def test_signed_reasoning_goes_back_whole(chat, server):
    block = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
    sealed = {"type": "reasoning.encrypted", "data": "c2VhbA", "index": 0}
    pieces = [block | {"text": "I should "}, block | {"text": "add."}, block | {"signature": "c2ln"}, sealed]
    server.will(stream(*({"reasoning_details": [piece]} for piece in pieces), add(ONE, index=0, id="x")))
    chat.ask()
    whole = block | {"text": "I should add.", "signature": "c2ln"}
    assert server.requests[-1]["messages"][2]["reasoning_details"] == [whole, sealed]
