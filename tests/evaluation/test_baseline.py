"""Whether a run is better than another."""

import json
import random
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

import glassloop
from glassloop.evaluation.significance import FEWEST_CONVERSATIONS, gain_over
from glassloop.evaluation.word_changes import word_changes
from tests.support.chat import PROBES
from tests.support.server import say


def share_called_different(chance_of_case, gap=0.0, cases=100, repeats=1, rows=1, runs=3000):
    """Of many pairs of runs. The rows of one conversation pass or fail together."""
    dice, called = random.Random(0), 0

    def pass_rate(chance):
        return sum(dice.random() < chance for _ in range(repeats)) / repeats

    for _ in range(runs):
        chances = [chance_of_case(dice) for _ in range(cases // rows)]
        gain = gain_over([[pass_rate(chance + gap) - pass_rate(chance)] * rows for chance in chances])
        called += gain.is_more_than_chance
    return called / runs


@pytest.mark.parametrize("how", [{}, {"cases": 5}, {"cases": 20}, {"cases": 20, "repeats": 10}, {"rows": 10}], ids=str)
def test_two_equally_good_graphs_are_seldom_called_different(how):
    assert share_called_different(lambda dice: dice.uniform(0.3, 0.9), **how) <= 0.05


def test_a_gap_of_20_points_over_100_cases_is_mostly_found():
    assert share_called_different(lambda dice: dice.uniform(0.4, 0.8), gap=0.2) >= 0.8


def test_it_takes_six_cases_that_all_improve_as_with_an_exact_sign_test():
    assert [gain_over([[1]] * cases).is_more_than_chance for cases in (1, 5, 6)] == [False, False, True]
    assert FEWEST_CONVERSATIONS == 6


def test_repeats_of_one_case_are_not_independent_cases(cases, server):
    file = cases("input,expected\nHi,yes\n")
    glassloop.evaluate(file, tools=[PROBES], repeat=8)
    server.otherwise = lambda request: say("yes")
    baseline = glassloop.evaluate(file, tools=[PROBES], repeat=8, baseline="last").baseline
    assert (baseline.gain.measured, baseline.verdict) == (1, "unclear")
    assert baseline.explanation.endswith("It takes 6 cases or more to tell a change from chance.")


def test_a_named_run_keeps_its_commit_and_model_and_is_a_baseline(cases, evaluate, server, home):
    def git(*words):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        return subprocess.run([*command, *words], check=True, capture_output=True, text=True).stdout

    file = cases("input,expected\n" + "".join(f"Q{number},is Lima\n" for number in range(7)))
    git("init")
    git("add", file.name)
    git("commit", "-m", "Add cases")
    server.otherwise = lambda request: say("It is Quito, I think.")
    first = json.loads(evaluate(file, "--name=old prompt", "--json").out)
    assert (first["commit"], first["tree_changed"]) == (git("rev-parse", "HEAD").strip(), False)
    assert (first["name"], first["models"]) == ("old prompt", ["scripted"])

    file.write_text(file.read_text() + "New,Lima\n")
    server.otherwise = lambda request: say("It is Lima, I think.")
    done = evaluate(file, "--name=new", "--baseline=old prompt")
    assert f"Run new · scratch, openai:scripted · commit {first['commit'][:7]}, with changes" in done.out
    assert "BETTER row 2: Q0\n  Was: It is [-Quito-], I think.\n  Now: It is {+Lima+}, I think." in done.out
    assert "Passed: 0 of 7 -> 7 of 7\nTokens: 105 -> 105\n" in done.out
    assert "7 better, 1 new. Better, by more than chance. Over 7 cases, the pass rate rose by 100 points." in done.out

    asked = len(server.bodies)
    refused = evaluate(file, "--baseline=nothing")
    assert (refused.status, len(server.bodies)) == (2, asked)
    assert "The newest are: new, old prompt" in refused.err


def test_a_lower_score_is_better_where_that_was_said_and_errors_are_left_out(cases):
    def run(*risks):
        def risk(inputs):
            return risks[int(inputs["input"])]

        return glassloop.evaluate(file, tools=[PROBES], evaluators=[risk], lower_is_better="risk", **compared)

    file, compared = cases("input\n0\n1\n"), {}
    run(0.4, 0.1)
    compared = {"baseline": "last"}
    baseline = run(0.1).baseline
    assert [pair.change for pair in baseline.pairs] == ["better", "same"]
    assert "Left out, for an error or no score: 1 case." in baseline.explanation


@pytest.mark.parametrize(("rate", "status"), [("0.75", 0), ("75%", 0), ("0.8", 1), ("75", 2)])
def test_a_minimum_pass_rate_bears_a_few_failures(cases, evaluate, rate, status):
    assert evaluate(cases("input,expected\na,a\nb,b\nc,c\nd,wrong\n"), "--min-pass-rate", rate).status == status


@given(st.text("ab .\n", max_size=40), st.text("ab .\n", max_size=40))
def test_the_changed_words_make_up_both_answers(old, new):
    stretches = word_changes(old, new)
    assert ("".join(each.old for each in stretches), "".join(each.new for each in stretches)) == (old, new)


def test_a_change_far_into_long_answers_is_found():
    start = "word " * 30_000
    changed = [each for each in word_changes(f"{start}yes {start}", f"{start}no {start}") if each.old != each.new]
    assert (changed[0].old, changed[0].new) == ("yes", "no")
