import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from glassloop.agent import middleware
from glassloop.agent.graphs import prebuilt
from glassloop.agent.middleware import MIDDLEWARE, pii, retry
from glassloop.agent.tools import calculator, send_email
from glassloop.config.agent_setup import AgentSetup
from tests.agent.fake import Chat, Fake, call, calls

TOOLS = [calculator, send_email]
THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(retry, "FIRST_DELAY", 0)


def agent(model, *names, run_tool=calculator.invoke, **options):
    hooks = middleware.create(AgentSetup(middleware=names, **options), model, TOOLS)
    return prebuilt.build(model, TOOLS, run_tool=run_tool, middleware=hooks)


def sent(model):
    return json.dumps(model.requests)


def test_a_blocked_message_reaches_the_model_neither_now_nor_later():
    model = Fake("Hello")
    chat = Chat(agent(model, "guardrail"))
    assert chat.ask("My password is hunter2") == "The guardrail blocked that message."
    assert model.requests == []
    assert chat.ask("Hi") == "Hello"
    assert "hunter2" not in sent(model)


def test_the_guardrail_clears_a_whole_turn_from_before_it_was_on():
    quoting = call("calculator", expression="hunter2")
    history = [
        HumanMessage("password: hunter2"),
        calls(quoting),
        ToolMessage("hunter2 is no sum", tool_call_id=quoting["id"]),
        AIMessage("Noted: hunter2"),
        HumanMessage("Fine"),
        AIMessage("Good"),
    ]
    model = Fake("Hello")
    assert Chat(agent(model, "guardrail"), history).ask("Hi") == "Hello"
    assert [message["content"] for message in model.requests[0][1:]] == ["[blocked]", "Fine", "Good", "Hi"]


def test_pii_is_redacted_wherever_it_stands_in_the_history():
    email = call("send_email", to="ada@example.com", cards=[4111111111111111])
    history = [
        HumanMessage("Write to ada@example.com"),
        calls(email),
        ToolMessage("Sent to ada@example.com", tool_call_id=email["id"]),
        AIMessage([{"type": "text", "text": "I wrote to ada@example.com"}]),
    ]
    model = Fake(calls(call("calculator")), "Done")
    graph = agent(model, "pii", run_tool=lambda c: ToolMessage("Found bob@example.com", tool_call_id=c["id"]))
    Chat(graph, history).ask("My card is 4111 1111 1111 1111")
    assert "@" not in sent(model)
    assert "4111" not in sent(model)
    assert model.requests[-1][-3]["content"] == "My card is [REDACTED_CREDIT_CARD]"
    assert model.requests[-1][-1]["content"] == "Found [REDACTED_EMAIL]"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mail a.b+c@mail.example.co.uk.", "Mail [REDACTED_EMAIL]."),
        ("<müller@bücher.example>", "<[REDACTED_EMAIL]>"),
        ("4111-1111-1111-1111 12/27", "[REDACTED_CREDIT_CARD] 12/27"),
        ("3782 822463 10005", "[REDACTED_CREDIT_CARD]"),
        ("1234567812345678 fails the checksum", "1234567812345678 fails the checksum"),
        ("a." * 50_000, "a." * 50_000),
    ],
    ids=lambda text: text[:20],
)
def test_what_counts_as_private(text, expected):
    assert pii.redact(text) == expected


@given(st.lists(st.sampled_from(["ada@example.com", "4111111111111111", "hello", "@", "é", "(", "1.5"])))
def test_nothing_private_is_left_after_redaction(words):
    assert pii.detect(pii.redact(" ".join(words))) == []


def long_history():
    return [kind(f"{n}: " + "word " * 40) for n in range(4) for kind in (HumanMessage, AIMessage)]


def test_a_history_past_the_threshold_is_folded_and_the_step_says_into_what():
    model = Fake("They counted.", "Four")
    chat = Chat(agent(model, "summarization", summarize_at=200), long_history())
    assert chat.ask("Next?") == "Four"
    assert [m["content"].splitlines()[-1] for m in model.requests[-1][1:]] == ["They counted.", "Next?"]
    [(_, report)] = chat.events
    assert (report["messages"], report["into"]) == (8, "They counted.")
    assert report["folded"].startswith("Human: 0: word")


def test_a_history_under_the_threshold_is_left_alone():
    model = Fake("Four")
    Chat(agent(model, "summarization"), long_history()).ask("Next?")
    assert [len(request) for request in model.requests] == [10]


def test_an_empty_summary_loses_nothing():
    model = Fake("", "Four")
    Chat(agent(model, "summarization", summarize_at=200), long_history()).ask("Next?")
    assert "0: word" in model.requests[-1][1]["content"]


def test_the_summariser_is_retried_when_retry_is_on():
    model = Fake(ConnectionError(), "They counted.", "Four")
    assert Chat(agent(model, "summarization", "retry", summarize_at=200), long_history()).ask("Next?") == "Four"


def test_moderation_replaces_the_answer_under_its_id_and_drops_its_calls():
    model = Fake(AIMessage("This is Top Secret", id="reply", tool_calls=[call("send_email")]))
    chat = Chat(agent(model, "moderation", "approval"))
    assert chat.ask("Tell me") == "This answer was withheld by moderation."
    assert [(message.id, message.tool_calls) for message in chat.state["messages"][1:]] == [("reply", [])]


def test_logging_records_each_call():
    chat = Chat(
        agent(Fake(calls(call("calculator", expression="1"), call("calculator", expression="2")), "Ok"), "logging")
    )
    chat.ask("Go")
    assert [data.partition(" in ")[0] for _, data in chat.events] == ["calculator: success"] * 2


def failing(error):
    def run_tool(tool_call):
        run_tool.attempts += 1
        raise error

    run_tool.attempts = 0
    return run_tool


def test_a_tool_that_stays_down_gets_three_attempts_and_an_error_result():
    model, run_tool = Fake(calls(call("calculator")), "Sorry"), failing(ConnectionError("db.internal"))
    chat = Chat(agent(model, "retry", run_tool=run_tool))
    assert chat.ask("Go") == "Sorry"
    assert run_tool.attempts == 3
    assert chat.state["messages"][-2].status == "error"
    assert "db.internal" not in sent(model)


def test_a_bug_in_a_tool_is_not_retried():
    run_tool = failing(KeyError("bug"))
    with pytest.raises(KeyError):
        Chat(agent(Fake(calls(call("calculator"))), "retry", run_tool=run_tool)).ask("Go")
    assert run_tool.attempts == 1


def test_a_model_that_stays_down_fails_the_turn_after_three_attempts():
    model = Fake(ConnectionError())
    with pytest.raises(ConnectionError):
        Chat(agent(model, "retry")).ask("Go")
    assert len(model.requests) == 3


def paused_on(*tool_calls, **options):
    graph = agent(Fake(calls(*tool_calls), "Ok"), "approval", run_tool=echo, **options)
    state = graph.copy({"checkpointer": InMemorySaver()}).invoke({"messages": ["Go"]}, THREAD)
    return [action["name"] for pause in state.get("__interrupt__", ()) for action in pause.value["action_requests"]]


def echo(tool_call):
    return ToolMessage(json.dumps(tool_call["args"]), tool_call_id=tool_call["id"])


def test_approval_pauses_for_side_effects_unless_tools_are_chosen():
    both = call("calculator"), call("send_email")
    assert paused_on(*both) == ["send_email"]
    assert paused_on(*both, needs_approval=("calculator",)) == ["calculator"]


def test_nobody_is_asked_to_approve_a_broken_call():
    assert paused_on(call("send_email", unparsed_arguments='{"to": "a')) == []


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        ({"middleware": ("approval",), "needs_approval": ("send_mail",)}, "'send_mail'.*calculator, send_email"),
        ({"middleware": ("aproval",)}, "'aproval'.*approval"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_cure(options, cure):
    with pytest.raises(ValueError, match=cure):
        middleware.create(AgentSetup(**options), Fake("unused"), TOOLS)


def test_all_together_in_any_order_nothing_private_reaches_even_the_summariser():
    history = [
        HumanMessage("My password is hunter2"),
        AIMessage("hunter2"),
        *long_history(),
        AIMessage("ada@example.com"),
    ]
    model = Fake("They counted.", ConnectionError(), calls(call("send_email", to="nobody")), "It is confidential")
    graph = agent(model, *reversed(MIDDLEWARE), run_tool=echo, summarize_at=300).copy({"checkpointer": InMemorySaver()})
    assert graph.invoke({"messages": [*history, "Write to bob@example.com"]}, THREAD)["__interrupt__"]

    edit = {"type": "edit", "edited_action": {"name": "send_email", "args": {"to": "eve@example.com"}}}
    messages = graph.invoke(Command(resume={"decisions": [edit]}), THREAD)["messages"]
    assert messages[0].text.endswith("They counted.")
    assert messages[-2].text.endswith('{"to": "[REDACTED_EMAIL]"}')
    assert messages[-1].text == "This answer was withheld by moderation."
    assert "@" not in sent(model)
    assert "hunter2" not in sent(model)
