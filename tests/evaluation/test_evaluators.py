import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

import glassloop
from tests.support.chat import PROBES
from tests.support.server import say

GRAPHS = Path(__file__).with_name("graphs.py")


def scores_of(file, *evaluators, **options):
    attempts = glassloop.evaluate(file, evaluators=evaluators, tools=[PROBES], concurrency=1, **options).attempts
    return [{score.name: (score.value, score.passed) for score in attempt.scores} for attempt in attempts]


def trajectory(**arguments):
    asks = {"role": "assistant", "content": "", "tool_calls": [{"function": {"name": "add"}}]}
    asks["tool_calls"][0]["function"]["arguments"] = json.dumps(arguments)
    question, result = {"role": "user", "content": "Add"}, {"role": "tool", "content": "5"}
    messages = [question, asks, result, {"role": "assistant", "content": "5"}]
    return {"inputs": {"messages": [question]}, "outputs": {"messages": messages}}


@pytest.mark.slow
def test_agentevals_matches_a_trajectory(cases, evaluate, home):
    (home / "checks.py").write_text(
        "from agentevals.trajectory.match import create_trajectory_match_evaluator\n"
        "same_calls = create_trajectory_match_evaluator(trajectory_match_mode='strict')\n"
    )
    done = evaluate(cases(trajectory(a=2, b=3), trajectory(a=9, b=9)), "--evaluator=checks.py:same_calls", "--json")
    assert [[(s["name"], s["value"]) for s in result["scores"]] for result in done.results] == [
        [("trajectory_strict_match", True)],
        [("trajectory_strict_match", False)],
    ]


@pytest.mark.slow
def test_openevals_matches_exactly_on_a_spreadsheet(cases):
    from openevals.exact import exact_match, exact_match_async

    assert scores_of(cases("input,expected\nHi,You said: Hi\nHi,Hi\n"), exact_match, exact_match_async) == [
        {"exact_match": (True, True), "exact_match 2": (True, True)},
        {"exact_match": (False, False), "exact_match 2": (False, False)},
    ]


@pytest.mark.slow
def test_the_judges_of_both_libraries_see_what_they_need_on_a_spreadsheet(cases, server):
    from agentevals.trajectory.llm import create_trajectory_llm_as_judge
    from openevals.llm import create_llm_as_judge
    from openevals.prompts import CORRECTNESS_PROMPT

    file, agent = cases("input,expected\nAdd,five\n"), server.otherwise
    verdict = say('{"reasoning": "Fine.", "score": true}')
    server.otherwise = lambda request: verdict if "response_format" in request else agent(request)
    judges = [
        create_llm_as_judge(prompt=CORRECTNESS_PROMPT, model="openai:judge", feedback_key="correct"),
        create_trajectory_llm_as_judge(model="openai:judge"),
    ]
    assert scores_of(file, *judges) == [{"correct": (True, True), "trajectory_accuracy": (True, True)}]
    correctness, steps = (request["messages"][-1]["content"] for request in server.requests[-2:])
    assert all(part in correctness for part in ('"Add"', "It is 5.", '"five"'))
    assert "<name>add</name>" in steps


def test_an_evaluator_finds_the_answer_the_messages_and_other_columns(cases):
    seen = []

    def look(inputs, outputs, reference_outputs):
        seen.extend([inputs, outputs["answer"], outputs["messages"][-1].content])
        seen.extend([reference_outputs["expected"], reference_outputs.get("tone")])
        return True

    assert scores_of(cases("input,expected,Tone\nHi,Bye,kind\n"), look) == [{"look": (True, True)}]
    assert seen == [{"input": "Hi"}, "You said: Hi", "You said: Hi", "Bye", "kind"]


@pytest.mark.parametrize(
    ("verdict", "scores"),
    [
        (0.7, {"check": (0.7, True)}),
        (0.6, {"check": (0.6, False)}),
        ("polite", {"check": ("polite", None)}),
        ([{"key": "a", "score": 0}, {"key": "b", "value": "x"}], {"a": (0, False), "b": ("x", None)}),
        ({"results": [{"key": "a", "score": True}]}, {"a": (True, True)}),
        (None, {"check": (None, False)}),
        (float("nan"), {"check": (None, False)}),
    ],
)
def test_each_form_of_verdict(cases, verdict, scores):
    def check(outputs):
        return verdict

    assert scores_of(cases("input\nHi\n"), check, threshold=0.7) == [scores]


def test_an_evaluator_that_raises_fails_only_its_case(cases):
    def check(inputs):
        return 1 / int(inputs["input"])

    first, second = glassloop.evaluate(cases("input\n0\n1\n"), evaluators=[check], tools=[PROBES]).attempts
    assert "ZeroDivisionError" in first.reason
    assert second.passed


def test_errors_and_missing_scores_are_counted_apart_and_never_pass_alone(cases, evaluate, home):
    (home / "checks.py").write_text(
        "def check(inputs):\n    return {'score': {'yes': True, 'no': False, 'none': None}[inputs['input']]}\n"
    )
    file = cases("input,tools\nyes,\nno,\nraise,\nnone,\nnone,none\n")
    done = evaluate(file, "--evaluator=checks.py:check", "--junit=r.xml")
    assert done.status == 1
    assert "ERROR row 4" in done.out
    assert "NOT SCORED row 5" in done.out
    assert "2 of 5 cases passed" in done.out
    assert "1 had an error in a check. 1 got no score. 1 passed with a score missing." in done.out
    tags = [[child.tag for child in case] for case in ElementTree.parse(home / "r.xml").iter("testcase")]
    assert tags == [[], ["failure"], ["error"], ["skipped"], []]


def test_a_score_that_is_true_on_a_fault_fails_where_lower_is_better(cases):
    def judge(inputs):
        return [{"key": "pii_leakage", "score": inputs["input"] == "leak"}, {"key": "risk", "score": 0.2}]

    file = cases("input\nleak\nsafe\n")
    assert scores_of(file, judge, lower_is_better=["pii_leakage", "risk"]) == [
        {"pii_leakage": (True, False), "risk": (0.2, True)},
        {"pii_leakage": (False, True), "risk": (0.2, True)},
    ]
    assert scores_of(file, judge, lower_is_better="judge")[0]["pii_leakage"] == (True, False)

    misspelt = glassloop.evaluate(file, evaluators=[judge], tools=[PROBES], lower_is_better="pii", min_pass_rate=0)
    assert not misspelt
    assert "no score is named 'pii'" in repr(misspelt)
    assert "add --lower-is-better pii_leakage" in misspelt.run.notices[0]


def test_an_evaluator_may_take_a_run_and_an_example(cases):
    def same(root_run, example):
        [call] = root_run.child_runs
        assert (call.run_type, call.name, call.inputs, call.outputs) == (
            "tool",
            "add",
            {"a": 2, "b": 3},
            {"output": "5"},
        )
        assert (root_run.inputs, root_run.outputs["messages"][-1].type) == (example.inputs, "ai")
        return root_run.outputs["answer"] == example.outputs["answer"]

    assert scores_of(cases("input,expected\nAdd,It is 5.\nAdd,6\n"), same) == [
        {"same": (True, True)},
        {"same": (False, False)},
    ]


IN_THE_PROJECT = """
import json, os
from langchain_core.documents import Document
from langchain_core.messages import AIMessage
from shop_rules import PAGE

def grounded(outputs, run):
    assert isinstance(outputs["messages"][-1], AIMessage)
    assert outputs["sources"] == outputs["retrieved"] == [Document("All about tea", metadata={"page": PAGE})]
    assert [call["name"] for call in outputs["tool_calls"]] == ["search", "book"]
    assert [child.name for child in run.child_runs] == ["search", "Shelf", "book"]
    json.dumps(outputs | {"messages": []})  # as a judge does
    return {"score": True, "comment": str(os.getpid())}
"""
ONLY_HERE = "import only_beside_glassloop\ndef early(outputs):\n    return True\n"
ONLY_HERE_LATE = "def late(outputs):\n    import only_beside_glassloop\n    return True\n"


@pytest.mark.slow
def test_evaluators_run_in_the_projects_python_or_else_where_their_packages_are(cases, home, monkeypatch):
    files = {"src/shop_rules.py": "PAGE = 3", "a.py": IN_THE_PROJECT, "b.py": ONLY_HERE, "c.py": ONLY_HERE_LATE}
    for name, source in (files | {"ours/only_beside_glassloop.py": ""}).items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(source)
    monkeypatch.syspath_prepend(home / "ours")
    evaluators = ["a.py:grounded", "b.py:early", "c.py:late"]
    [attempt] = glassloop.evaluate(cases("input\nTea?\n"), graph=f"{GRAPHS}:retrieving", evaluators=evaluators).attempts
    assert [(score.name, score.passed) for score in attempt.scores] == [
        ("grounded", True),
        ("early", True),
        ("late", True),
    ], attempt.reason
    assert attempt.scores[0].comment != str(os.getpid())
