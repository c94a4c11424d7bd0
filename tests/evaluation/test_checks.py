"""References in each stored shape, and the `__expected` columns."""

import json
import re

import pytest

import glassloop
from tests.support.chat import PROBES
from tests.support.server import call, refuse, say


def constructor(**fields):
    return {"lc": 1, "type": "constructor", "id": ["langchain", "schema", "messages", "AIMessage"], "kwargs": fields}


def replies(text):
    plain, wrapped = {"role": "assistant", "content": text}, {"type": "ai", "data": {"content": text}}
    return [
        {"messages": [{"role": "user", "content": "Hi"}, plain]},
        {"messages": [wrapped]},
        {"messages": [[constructor(content=text)]]},
        {"messages": [["ai", text]]},
        {"messages": [{"type": "ai", "content": [{"type": "text", "text": text}]}]},
        {"message": plain},
        {"output": wrapped},
        {"output": constructor(content=text)},
        {"choices": [{"index": 0, "message": plain}]},
        {"generations": [[{"text": text, "message": constructor(content=text)}]]},
        plain,
        wrapped,
    ]


def tool_calls(**args):
    openai = {"type": "function", "function": {"name": "add", "arguments": json.dumps(args)}}
    plain = {"name": "add", "args": args}
    return [
        {"messages": [{"role": "assistant", "content": None, "tool_calls": [openai]}]},
        {"messages": [{"type": "ai", "data": {"content": "", "tool_calls": [plain | {"id": "1"}]}}]},
        {"messages": [{"type": "ai", "data": {"content": "", "additional_kwargs": {"tool_calls": [openai]}}}]},
        {"messages": [constructor(content="", tool_calls=[plain])]},
        {
            "messages": [
                {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "add", "input": args}]}
            ]
        },
        {"tool_calls": [plain]},
        {"call": openai},
        plain,
    ]


def statuses(file, **options):
    return [attempt.status for attempt in glassloop.evaluate(file, tools=[PROBES], **options).attempts]


def test_a_reference_is_checked_in_every_shape(cases):
    right, wrong = [*replies("It is 5"), *tool_calls(a=2, b=3)], [*replies("Lima"), *tool_calls(a=2, b=4)]
    question = {"input": [{"type": "human", "data": {"content": "Add"}}]}
    file = cases(*({"inputs": question, "outputs": outputs} for outputs in right + wrong))
    assert statuses(file) == ["passed"] * len(right) + ["failed"] * len(wrong)


@pytest.mark.parametrize(
    "outputs",
    [{"answer": " "}, {"answer": None}, {"messages": []}, {"messages": [["user", "Hi"]]}, constructor(content="")],
)
def test_a_reference_that_leaves_nothing_to_check_is_refused(cases, server, outputs):
    with pytest.raises(glassloop.GlassloopError, match="line 1: Its outputs leave nothing to check"):
        statuses(cases({"input": "Hi", "outputs": outputs}))
    assert server.bodies == []


def test_a_column_that_looks_like_a_check_and_is_not_read_gets_a_warning(cases, evaluate):
    header = "input,Expected 2,Thread,expected_word,notes,__expected\n"
    done = evaluate(cases(header + "Hi,contains: Bye,a,Hi,new,contains: {{expected_word}}\n"))
    assert re.findall(r"Warning: Nothing reads the column (.*?)\.", done.err) == ["expected 2", "thread"]


def test_the_summary_counts_cases_that_check_nothing(cases, evaluate):
    assert "1 had nothing to check" in evaluate(cases("input,expected\nHi,\nHi,Hi\n")).out


HOLD = [
    'Note: {"n": 1}',
    'equals: Note: {"n": 1}',
    "not-equals: Note",
    "contains:Note",
    "contains: {{ word }}",
    "not-contains: note",
    "icontains: NOTE",
    "not-icontains: secret",
    r"regex: ^Note: .*(?<n>\d)",
    r"not-regex: \d\d",
    "not-is-json",
    "latency(600000)",
    "latency: 600000",
    "cost(0.01)",
]
FAIL = ["Note", "contains: note", "not-contains: {{word}}", "not-icontains: NOTE", "regex: ^n", "is-json", "latency(0)"]


def test_each_type_of_check_means_what_it_does_in_promptfoo(cases, server):
    server.otherwise = lambda request: say('Note: {"n": 1}')
    row = {f"__expected{number}": check for number, check in enumerate([*HOLD, *FAIL, "cost(0.0000001)"])}
    file = cases({"input": "Hi", "Word": "Note", **row})
    [attempt] = glassloop.evaluate(file, tools=[PROBES], model="openai:gpt-4o").attempts
    assert [score.passed for score in attempt.scores] == [True] * len(HOLD) + [False] * (len(FAIL) + 1)
    assert 'not-contains 2: The answer contains "Note".' in attempt.reason


def test_json_is_strict_and_may_have_a_schema(cases, server):
    server.will(*map(say, ['{"n": 1}', '{"m": 1}', '{"n": NaN}']))
    file = cases(*[{"input": "Hi", "__expected": 'is-json: {"required": ["n"]}'}] * 3)
    assert statuses(file, concurrency=1) == ["passed", "failed", "failed"]


def test_a_cost_that_is_unknown_is_an_error(cases):
    assert statuses(cases("input,__expected\nHi,cost(1)\n")) == ["error"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"__expected": "similar(0.8): Hi"}, "'similar' is not supported"),
        ({"__expected": "javascript: output.length"}, "'javascript' is not supported"),
        ({"__expected": "not-is-refusal"}, "'is-refusal' is not supported"),
        ({"__expected": "contain: Hi"}, "'contain' is not supported"),
        ({"__expected": "contains:"}, "nothing to check"),
        ({"__expected": "regex: ("}, "regex ( is wrong"),
        ({"__expected": "cost"}, "needs a number"),
        ({"__expected": "not-contains: {{ secret }}"}, "no such cell"),
        ({"__expected": "is-json: 5"}, "must be a JSON Schema"),
        ({"_expected": "Hi"}, "needs two underscores"),
        ({"__expected": "Hi", "__threshold": "0.5"}, "__threshold is not supported"),
        ({"expected": "Hi", "context.user": "ann"}, "Add --graph"),
        ({"expected": "Hi", "__resume": "{yes}"}, "not valid JSON"),
    ],
)
def test_a_check_that_cannot_be_made_is_refused_by_name(cases, evaluate, server, cells, cause):
    done = evaluate(cases({"input": "Hi", **cells}))
    assert (done.status, server.bodies) == (2, [])
    assert cause in done.err


@pytest.mark.slow
def test_a_rubric_is_judged_with_its_reasoning_and_cost(cases, evaluate, server):
    def verdict(score):
        return call("score", {"reasoning": "It greets.", "score": score})

    server.will(say("Hello"), verdict(True), say("Hello"), verdict(True), say("Hello"), refuse(401))
    file = cases("input,__expected\nHi,llm-rubric: Is {kind}\nHi,not-llm-rubric: Is kind\nHi,llm-rubric: Is kind\n")
    done = evaluate(file, "--judge-model=openai:gpt-4o", "--concurrency=1")
    assert "FAILED row 3: Hi\n  not-llm-rubric: It greets." in done.out
    assert "ERROR row 4: Hi\n  llm-rubric: The judge, openai:gpt-4o, failed." in done.out
    assert "30 tokens in, 15 out. The judge cost est. $0.000" in done.out
    asked = server.requests[1]
    assert asked["model"] == "gpt-4o"
    assert all(part in asked["messages"][-1]["content"] for part in ("Is {kind}", "Hi", "Hello"))


@pytest.mark.slow
def test_the_judge_works_with_every_provider(provider, home):
    verdict = {"reasoning": "It greets.", "score": True}

    def model(request):
        if "<rubric>" not in json.dumps(request):
            return say("Hello")
        return call("score", verdict) if request.get("tools") else say(json.dumps(verdict))

    provider.otherwise = model
    (home / "cases.csv").write_text("input,__expected\nHi,llm-rubric: Is kind\n")
    [attempt] = glassloop.evaluate("cases.csv", tools=[PROBES]).attempts
    assert [(score.passed, score.comment) for score in attempt.scores] == [(True, "It greets.")]
