import json

import pytest

import glassloop
from tests.support.chat import PROBES
from tests.support.server import say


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
