from threading import Barrier

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.types import Command

from glassloop.agent.recipes import grade, window
from glassloop.agent.tools import BUILT_IN
from glassloop.config.agents import AGENTS
from tests.agent.fake import Chat, Fake, call, calls


@pytest.fixture
def ran():
    return []


@pytest.fixture
def start(ran):
    def run_tool(tool_call):
        ran.append(tool_call)
        return ToolMessage("done", tool_call_id=tool_call["id"])

    return lambda name, model: Chat(AGENTS[name].load().build(model, list(BUILT_IN.values()), run_tool=run_tool))


def play(chat, name):
    return [chat.ask(prompt) for prompt in AGENTS[name].prompts]


def test_guard_blocks_its_prompt(start):
    model = Fake("unused")
    assert play(start("guard", model), "guard") == ["The guardrail blocked that message."]
    assert model.requests == []


def test_summarize_folds_the_first_turn_by_the_last_prompt(start):
    model = Fake("Hello", "408", "Ada has a cat, Pixel.", "Pixel")
    assert play(start("summarize", model), "summarize") == ["Hello", "408", "Pixel"]
    assert model.requests[-1][1]["content"].endswith("Ada has a cat, Pixel.")
    assert "Hello" not in str(model.requests[-1])


@pytest.mark.parametrize(("decision", "runs"), [("approve", 1), ("reject", 0)])
def test_approve_runs_the_call_only_once_approved(start, ran, decision, runs):
    graph, thread = start("approve", Fake(calls(call("send_email")), "Ok")).graph, {"configurable": {"thread_id": "1"}}
    assert graph.invoke({"messages": ["Go"]}, thread)["__interrupt__"]
    assert ran == []
    graph.invoke(Command(resume={"decisions": [{"type": decision}]}), thread)
    assert len(ran) == runs


def test_check_refuses_one_call_runs_its_sibling_and_collects_the_errors(start, ran):
    inside = call("send_email", to="sam@example.com")
    first = calls(call("send_email", to="eve@example.org, sam@example.com"), inside)
    chat = start("check", Fake(first, "One was sent", calls(call("send_email", to="eve@example.org")), "No"))
    assert [chat.ask("Go"), chat.ask("Again")] == ["One was sent", "No"]
    assert ran == [inside]
    assert len(chat.state["errors"]) == 2
    assert [m.status for m in chat.state["messages"] if m.type == "tool"] == ["error", "success", "error"]


@pytest.mark.parametrize(("word", "specialist"), [("Math.", "math"), ("travel", "travel"), ("Pardon?", "general")])
def test_route_runs_inside_the_chosen_specialist(start, word, specialist):
    graph = start("route", Fake(word, "Answer")).graph
    streamed = graph.stream({"messages": ["Go"]}, stream_mode="messages", subgraphs=True)
    assert [(where[0].split(":")[0], message.text) for where, (message, _) in streamed] == [(specialist, "Answer")]


def test_a_specialist_cannot_use_the_tools_of_another(start, ran):
    chat = start("route", Fake("math", calls(call("send_email")), "Sorry"))
    chat.ask("Go")
    assert (ran, chat.state["messages"][-2].status) == ([], "error")


def test_grade_grades_all_at_once_and_answers_from_this_questions_documents(start):
    together = Barrier(len(grade.SAMPLE_DOCUMENTS), timeout=20)

    def reply(messages):
        if messages[0].type == "system":
            return messages[0].text.partition("documents:\n")[2]
        together.wait()
        document, question = messages[0].text.splitlines()[:2]
        return "Yes." if question.split()[-1] in document else "No."

    chat = start("grade", Fake(reply))
    assert chat.ask("library") == "\n".join(grade.SAMPLE_DOCUMENTS[:2])
    assert chat.ask("soup") == grade.SAMPLE_DOCUMENTS[2]


def test_flaky_fails_twice_on_every_turn_and_says_that_the_fault_is_injected(start):
    model = Fake("Friday")
    chat = start("flaky", model)
    assert [chat.ask("When?"), chat.ask("When?")] == ["Friday"] * 2
    assert [name for name, _ in chat.events] == ["injected fault", "injected fault", "recovered"] * 2
    assert "arrives on Friday" in model.requests[0][0]["content"]


def test_cache_researches_a_repeated_question_once_and_a_new_one_again(start):
    model = Fake("notes", "first", "second", "new notes", "third")
    chat = start("cache", model)
    assert play(chat, "cache") == ["first", "second"]
    assert (chat.ask("Why is grass green?"), chat.state["notes"]) == ("third", "new notes")


def test_window_has_forgotten_the_first_turn_by_the_last_prompt(start):
    model = Fake("Hello", "408", "No idea")
    play(start("window", model), "window")
    assert [message["content"] for message in model.requests[-1][1:]] == [
        "What is 12 * 34?",
        "408",
        AGENTS["window"].prompts[-1],
    ]


@given(st.lists(st.lists(st.integers(1, 3), max_size=3), max_size=5))
def test_window_always_holds_whole_turns(turns):
    state = []
    for rounds in turns:
        writes = [[question := HumanMessage("Go")]]
        for size in rounds:
            batch = [call("calculator") for _ in range(size)]
            writes += [[calls(*batch)], [ToolMessage("1", tool_call_id=each["id"]) for each in batch]]
        for write in [*writes, [AIMessage("Done")]]:
            state = window.keep_last(state, write)
            asked = {each["id"] for message in state if message.type == "ai" for each in message.tool_calls}
            assert {message.tool_call_id for message in state if message.type == "tool"} <= asked
            assert state[0].type == "human"
            assert question in state
            assert len(state) <= window.KEEP or state[0] == question


@pytest.mark.parametrize(("drafts", "requests"), [(["Short"], 3), (["long " * 30, "Short"], 4), (["long " * 30], 5)])
def test_workflow_shortens_only_a_long_draft_and_at_most_twice(start, drafts, requests):
    model = Fake("idea", "idea", *drafts)
    assert play(start("workflow", model), "workflow") == [drafts[-1]]
    assert len(model.requests) == requests
