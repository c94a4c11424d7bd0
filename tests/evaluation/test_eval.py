import csv
import signal
import subprocess
import threading
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import pytest

import glassloop
from glassloop.evaluation.results import load, runs_in
from glassloop.store.evaluations import EvaluationStore
from tests.support.chat import COMMAND, KEY, PROBES, until
from tests.support.server import say

GRAPHS = Path(__file__).with_name("graphs.py")


def test_each_case_runs_in_its_own_conversation_which_is_in_no_list(cases, evaluate, server, chat):
    done = evaluate(cases("input,expected\nOne,said: One\nTwo,Two\n"))
    assert done.status == 0
    assert "2 of 2 cases passed" in done.out
    assert "20 tokens in, 10 out" in done.out
    assert [len(request["messages"]) for request in server.requests] == [2, 2]
    assert chat.store.newest(10) == []


def test_the_summary_has_the_cost_where_a_price_is_known(cases, evaluate):
    assert "5 out, est. " in evaluate(cases("input,expected\nHi,Hi\n"), "--model=openai:gpt-4o").out


def test_a_failure_says_which_row_and_why(cases, evaluate):
    done = evaluate(cases("input,expected\nOne,One\n\nTwo,two\n"))
    assert done.status == 1
    assert done.out.startswith(
        'FAILED row 4: Two\n  expected: The answer does not contain "two", except in another letter case.\n'
        "  It answered: You said: Two\n1 of 2 cases passed"
    )


def test_text_that_looks_the_same_matches(cases, evaluate):
    assert evaluate(cases("input,expected\ncaf\u00e9 au lait,cafe\u0301\u00a0au\n")).status == 0


def test_the_tools_column_checks_which_tools_were_called(cases, evaluate):
    done = evaluate(cases("input,expected,tools\nAdd,5,add\nAdd,5,none\nHi,,add; pay\nHi,,None\nAdd,5,\n"), "--json")
    assert [result["passed"] for result in done.results] == [True, False, False, True, True]
    assert done.results[2]["scores"][0]["comment"] == "It called no tool, and should call add, pay."


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (["input,expected\nHi,Hi\n,Hello\n"], "row 3: The input is empty"),
        (["input,expected,tools\nHi,Hi,\nHi,Hi,ad\n"], "row 3: There is no tool 'ad'"),
        (["input,expected answer\nHi,Hi\n"], "no column named expected, only input, expected answer"),
        (["input,expected\n"], "has no cases"),
        (["inputs,outputs\nHi,Hi\n"], "row 2: inputs must be a JSON object"),
        ([{"input": "Hi", "expected": "Hi"}, {"inputs": {"a": "1", "b": "2"}}], "line 2: A built-in agent takes one"),
        ([{"input": "x" * 100_001, "expected": "x"}], "line 1: The input is over 100,000 characters"),
    ],
)
def test_a_bad_row_is_named_before_any_model_is_called(cases, evaluate, server, content, cause):
    done = evaluate(cases(*content))
    assert (done.status, server.bodies) == (2, [])
    assert cause in done.err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--junit", "cases.csv"], "would overwrite the cases"),
        (["--csv", "."], "cannot be written"),
        (["--repeat", "0"], "Give a number from 1"),
        (["--evaluator", "checks.py"], "names no function"),
        (["--evaluator", "checks.py:f"], "There is no file"),
        (["--evaluator", f"{PROBES}:nothing"], "has no function 'nothing'"),
        (["--evaluator", f"{PROBES}:ran"], "takes 'name'"),
    ],
)
def test_a_bad_option_is_named_before_any_model_is_called(cases, evaluate, server, flags, cause):
    done = evaluate(cases("input,expected\nHi,Hi\n"), *flags)
    assert (done.status, server.bodies) == (2, [])
    assert cause in done.err


def test_a_case_that_fails_or_waits_fails_alone_and_nothing_is_approved(cases, evaluate, chat):
    file = cases("input,expected\nCrash,\nPay,\nHi,Hi\n")
    done = evaluate(file, "--agent", "create_agent", "--middleware", "approval", "--json")
    assert [(result["outcome"], result["passed"]) for result in done.results] == [
        ("failed", False),
        ("waiting", False),
        ("answered", True),
    ]
    assert chat.runs == []
    assert not chat.store.last_turn(done.results[1]["thread"]).pause, "it can still be approved, outside the run"


def test_cases_run_side_by_side(cases, evaluate, server):
    all_three = threading.Barrier(3, timeout=60)
    server.otherwise = lambda request: say(f"Number {all_three.wait()}")
    assert evaluate(cases("input,expected\n" + "Hi,Number\n" * 3), "--concurrency", 3).status == 0


def test_a_flaky_case_fails_and_is_one_testcase(cases, evaluate, server, home):
    server.will(say("Yes"), say("No \x1b[31m<b>"), say("Yes"))
    done = evaluate(cases("input,expected\nWell?,Yes\nHi,Hi\n"), "--repeat=3", "--concurrency=1", "--junit=out/r.xml")
    assert "FAILED row 2 (1 of 3 times)" in done.out
    assert "1 passed only sometimes" in done.out
    suite = ElementTree.parse(home / "out/r.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert [(case.get("name"), len(case)) for case in suite] == [("row 2: Well?", 1), ("row 3: Hi", 0)]
    assert "Answer: No [31m<b>" in suite.findtext("testcase/failure")


def test_reports_keep_text_as_text_and_hold_no_key(cases, evaluate, server, home):
    server.will(say('=HYPERLINK("x")'))
    done = evaluate(cases({"input": f"@me {KEY}", "expected": "-1"}), "--csv=r.csv", "--junit=r.xml", "--json")
    [row] = csv.DictReader((home / "r.csv").read_text("utf-8-sig").splitlines())
    assert (row["input"][:4], row["expected"], row["answer"]) == ("'@me", "'-1", '\'=HYPERLINK("x")')
    assert KEY not in done.out + (home / "r.csv").read_text() + (home / "r.xml").read_text()


@pytest.mark.slow
def test_ctrl_c_keeps_what_finished(cases, server, home, chat):
    never = threading.Event()
    server.will(say("Hi"), say(never))
    file = cases("input,expected\nOne,Hi\nTwo,Hi\nThree,Hi\n")
    command = [COMMAND, "eval", file, "--tools", PROBES, "--concurrency=1", "--junit=r.xml"]
    store = EvaluationStore(chat.store)
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits ignoring it
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as child:
        until(lambda: len(server.bodies) == 2 and runs_in(store, 1))
        child.send_signal(signal.SIGINT)
        out = child.stdout.read()
    never.set()
    assert child.returncode == 1
    assert "1 of 3 cases passed" in out
    assert "2 did not finish" in out
    assert ElementTree.parse(home / "r.xml").find("testsuite").get("skipped") == "2"
    assert len(load(store, runs_in(store, 1)[0]).results) == 1


def test_a_run_is_compared_with_the_one_before_even_if_rows_moved(cases, server):
    def run(content, *answers, **options):
        server.will(*map(say, answers))
        return glassloop.evaluate(cases("input,expected\n" + content), tools=[PROBES], concurrency=1, **options)

    run("A,yes\nB,yes\nC,yes\n", "yes", "no", "yes")
    now = run("D,yes\nC,yes\nB,yes\nA,yes\n", "yes", "yes", "yes", "no", baseline="last")
    assert [pair.change for pair in now.baseline.pairs] == ["new", "same", "better", "worse"]
    assert not now
    assert repr(now) == '<3 of 4 cases passed; row 5: expected: The answer does not contain "yes".>'


@pytest.mark.slow
def test_a_users_graph_is_checked_by_its_output_and_a_case_that_kills_it_fails_alone(cases):
    file = cases(
        {"input": "beside", "expected": "BESIDE?"},
        {"input": "die"},
        {"input": "raise"},
        {"input": "ask"},
        {"input": 'say "a"', "expected": 'SAY "A"'},
        {"inputs": {"text": "ab"}, "outputs": {"loud": "AB", "length": 2}},
        {"inputs": {"text": "ab"}, "outputs": {"length": 22}},
    )
    attempts = glassloop.evaluate(file, graph=f"{GRAPHS}:data", context={"ending": "?"}).attempts
    assert [attempt.passed for attempt in attempts] == [True, False, False, False, True, True, False]
    for number, reason in {1: "exit status 7", 2: "a bug", 3: "waits for a person", 6: "length is 2, not 22"}.items():
        assert reason in attempts[number].reason

    with pytest.raises(glassloop.GlassloopError, match="line 1: The graph's input has no field 'txt'"):
        glassloop.evaluate(cases({"inputs": {"txt": "a"}}), graph=f"{GRAPHS}:data", context={"ending": "?"})


@pytest.mark.slow
def test_a_chat_graph_takes_langsmiths_messages(cases):
    history = [{"role": role, "content": text} for role, text in (("user", "a"), ("assistant", "b"), ("user", "c"))]
    file = cases(
        {"inputs": {"messages": history}, "outputs": {"answer": "3 so far, and the last is c"}},
        {"inputs": {"question": "d"}, "outputs": {"messages": [{"role": "assistant", "content": "the last is d"}]}},
    )
    assert glassloop.evaluate(file, graph=f"{GRAPHS}:chat")


@pytest.mark.slow
def test_ask_takes_a_graph_and_its_context_and_gives_the_output(home):
    for message in ("hi", {"text": "hi"}):
        answer = glassloop.ask(message, graph=f"{GRAPHS}:data", context={"ending": "?"})
        assert (answer.output, answer.steps) == ({"loud": "HI?", "length": 2}, ("shout",))
    with pytest.raises(glassloop.GlassloopError, match="name its file"):
        glassloop.ask("hi", graph=object())


def test_a_chats_output_is_its_messages(cases):
    output = glassloop.ask("Hi", tools=[PROBES]).output
    assert [(message["type"], message["content"]) for message in output["messages"]] == [
        ("human", "Hi"),
        ("ai", "You said: Hi"),
    ]


def test_calls_that_share_an_id_all_count_for_the_tools_column(cases, evaluate):
    done = evaluate(cases("input,tools\nA room,search book\n"), "--graph", f"{GRAPHS}:booking", "--json")
    assert (done.status, done.results[0]["tools"]) == (0, ["search", "book"])
