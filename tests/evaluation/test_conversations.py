"""Rows that form a chat, answer its pauses, and use a long-term store."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langgraph.store.memory import InMemoryStore

import glassloop
from glassloop.evaluation.case_files import append_rows
from glassloop.evaluation.cases_from_chat import rows_for
from glassloop.user_graphs.worker.scratch_store import Overlay, ScratchWrites
from tests.support.chat import PROBES, Chat

GRAPHS = Path(__file__).with_name("graphs.py")
APPROVAL = {"agent": "create_agent", "middleware": ["approval"], "tools": [PROBES]}


def test_rows_of_a_thread_run_in_order_in_one_chat_and_each_is_a_testcase(cases, evaluate, server, home):
    file = cases("input,expected,__thread\nOne,One,a\nOther,Other,\nTwo,wrong,a\nThree,Three,a\n")
    done = evaluate(file, "--json", "--junit=r.xml", "--repeat=2")
    assert [(each["place"], each["turn"], each["passed"]) for each in done.results[::2]] == [
        ("row 2", 0, True),
        ("row 3", 0, True),
        ("row 4", 1, False),
        ("row 5", 2, True),
    ]
    said = [[m["content"] for m in request["messages"] if m["role"] == "user"] for request in server.requests]
    assert said.count(["One", "Two", "Three"]) == 2
    assert (home / "r.xml").read_text().count("<testcase") == 4


def test_resume_approves_or_rejects_and_fails_if_nothing_asked(cases, chat):
    file = cases("input,expected,__resume\nPay,,Approve\nPay,rejected,reject\nPay,,\nAdd,5,reject\n")
    attempts = glassloop.evaluate(file, **APPROVAL).attempts
    assert [attempt.passed for attempt in attempts] == [True, True, False, False]
    assert "never paused" in attempts[3].reason
    assert [name for name, _ in chat.runs if name == "pay"] == ["pay"]


def test_a_chat_that_is_added_to_cases_passes_as_it_went(cases, home):
    chat = Chat("--agent", "create_agent", "--middleware", "approval")
    chat.ask("Hi")
    chat.ask("Pay")
    chat.answer({"decisions": [{"type": "approve"}]})
    rows = rows_for(chat.store.turns(chat.thread), "a", {"__expected": "regex: ^It is", "tools": "pay"}, "")
    assert append_rows(home / "new.csv", rows) == 2
    assert (home / "new.csv").read_text("utf-8-sig").splitlines() == [
        "input,expected,tools,__thread,__resume,__expected",
        "Hi,,,a,,",
        "Pay,,pay,a,approve,regex: ^It is",
    ]
    assert glassloop.evaluate("new.csv", **APPROVAL)


@pytest.mark.slow
def test_a_row_with_no_input_answers_the_pause_of_the_row_before(cases):
    rows = ["Go,How much?,a,", ",Send 5?,a,5", ",Sent 5.,a,TRUE", "Go,Send 7?,b,7", ",Not sent.,b,FALSE", "Go,,,reject"]
    file = cases("input,expected,__thread,__resume\n" + "\n".join(rows))
    attempts = glassloop.evaluate(file, graph=f"{GRAPHS}:asking").attempts
    assert [attempt.passed for attempt in attempts] == [True] * 5 + [False]
    assert "Write its answer as JSON" in attempts[5].reason


@pytest.mark.slow
def test_a_run_works_on_a_copy_of_the_store_and_warns_of_memories_from_elsewhere(cases, home):
    def run(rows, **options):
        file = cases("input,expected,__thread,context.user_id,context.loud\n" + rows)
        return glassloop.evaluate(file, graph=graph, concurrency=1, **options)

    graph = f"{GRAPHS}:remembering"
    people = (
        'a,"007, message 1, before: nothing",x,007,\nb,"007, message 3, before: a",x,,\nc,BEFORE: NOTHING,,bo,TRUE\n'
    )
    first = run(people)
    assert first
    assert not any(attempt.warnings for attempt in first.attempts)
    (home / "forget").touch()
    assert [attempt.passed for attempt in run(people).attempts] == [True, False, True]
    (home / "forget").unlink()

    assert glassloop.ask("from a chat", graph=graph, context={"user_id": "007"}).text.endswith("before: nothing")
    shared = run("d,before: from a chat,,007,\ne,before: d,,007,\n")
    assert shared
    assert shared.attempts[0].warnings == ("It read memories that it did not write: 007/last.",)
    assert run("d,before: nothing,,007,\ne,before: nothing,,007,\n", store="empty")
    assert glassloop.ask("again", graph=graph, context={"user_id": "007"}).text.endswith("before: from a chat")


@pytest.mark.slow
def test_a_store_that_the_graph_was_compiled_with_is_left_alone_too(cases):
    graph, file = f"{GRAPHS}:with_own_store", cases("input,expected\na,before: long ago\nb,before: a\n")
    assert all(glassloop.evaluate(file, graph=graph, concurrency=1) for _ in range(2))
    assert glassloop.evaluate(cases("input,expected\na,before: nothing\n"), graph=graph, store="empty")


WRITES = st.lists(st.tuples(st.sampled_from([("a",), ("a", "b"), ("c",)]), st.sampled_from("xy"), st.integers(0, 3)))


@given(WRITES, WRITES)
def test_an_overlay_reads_as_a_copy_would_and_changes_nothing(before, after):
    def write(store, writes):
        for namespace, key, number in writes:
            store.put(namespace, key, {"n": number}) if number else store.delete(namespace, key)
        return store

    def contents(store):
        found = [sorted((i.namespace, i.key, i.value["n"]) for i in store.search(prefix)) for prefix in [(), ("a",)]]
        return found, len(store.search((), filter={"n": 1}, limit=2)), (item := store.get(("a",), "x")) and item.value

    real = write(InMemoryStore(), before)
    overlay = write(Overlay(real, ScratchWrites(InMemoryStore())), after)
    assert contents(overlay) == contents(write(InMemoryStore(), before + after))
    assert {item.namespace for item in overlay.search(())} <= set(overlay.list_namespaces())
    assert contents(real) == contents(write(InMemoryStore(), before))


def test_a_search_by_meaning_ranks_old_and_new_memories_together():
    index = {"dims": 2, "embed": lambda texts: [[1, text.count("z")] for text in texts], "fields": ["text"]}
    real = InMemoryStore(index=index)
    real.put(("a",), "far", {"text": ""})
    real.put(("a",), "best", {"text": "zzz"})
    overlay = Overlay(real, ScratchWrites(InMemoryStore(index=index)))
    overlay.put(("a",), "near", {"text": "z"})
    assert [item.key for item in overlay.search(("a",), query="zzz", limit=2)] == ["best", "near"]
