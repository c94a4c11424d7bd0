"""`stats`, and findings in `list`, `show` and `ask`."""

import json

import pytest

from glassloop.store.marks import Mark, save_marks
from glassloop.store.muted_findings import set_muted
from tests.support.shop_runs import add_run


@pytest.fixture
def store(chat):
    add_run(chat.store, "fine", ["answer", "answer"])
    add_run(chat.store, "sloppy", ["sloppy"], question="A walrus")
    add_run(chat.store, "broken", ["refund", "broken"])
    add_run(chat.store, "other", ["answer"], project="other")
    return chat.store


def test_stats_adds_up_each_node_and_edge(command, store):
    totals = json.loads(command("stats", "--json", "--project", "shop")[1])
    [graph] = totals["graphs"]
    assert (totals["turns"], totals["failed"], totals["findings"]) == (3, 1, {"dropped_write": 1})
    assert totals["failures"] == [{"node": "broken", "error": "KeyError: 'order 1'", "turns": 1}]
    assert {node["node"]: (node["runs"], node["failures"]) for node in graph["nodes"]} == {
        "triage": (7, 0),
        "answer": (2, 0),
        "refund": (1, 0),
        "sloppy": (1, 0),
        "broken": (1, 1),
        "unused": (0, 0),
    }
    taken = {(edge["source"], edge["target"]): edge["taken"] for edge in graph["edges"]}
    assert (taken["triage", "answer"], taken["triage", "unused"], taken["triage", "__end__"]) == (2, 0, 2)

    status, text, _ = command("stats")
    assert status == 0 and text.startswith("4 turns, 1 failed, p50 ")
    assert "shop / shop: 3 turns" in text and "1  broken: KeyError: 'order 1'" in text


@pytest.mark.parametrize(
    ("arguments", "found"),
    [
        (["finding:any"], ["sloppy"]),
        (["finding:cut_off"], []),
        (["walrus"], ["sloppy"]),
        (["node:refund"], ["broken"]),
        (["--outcome", "failed"], ["broken"]),
        (["--before", "2000-01-01"], []),
        (["--project", "other", "--since", "1h"], ["other"]),
        (["--origin", "chat"], []),
        (["--owner", "ada@example.edu"], []),
    ],
)
def test_stats_and_list_have_the_same_filters(command, store, arguments, found):
    assert [each["id"] for each in json.loads(command("list", "--json", *arguments)[1])] == found
    assert json.loads(command("stats", "--json", *arguments)[1])["turns"] == len(found)


def test_show_prints_a_finding_and_a_mark_until_the_kind_is_muted(command, store):
    save_marks(store, "sloppy", [Mark(turn=0, verdict="bad", note="Too curt")])
    status, text, _ = command("show", "sloppy")
    assert status == 0 and "Finding dropped_write: sloppy returned 'oops'" in text and "Marked bad: Too curt" in text
    [finding] = json.loads(command("show", "sloppy", "--json")[1])["turns"][0]["findings"]
    assert (finding["step"], finding["evidence"]["Dropped"]) == ("1.2", "oops")
    set_muted(store, "shop", "dropped_write", True)
    assert "Finding" not in command("show", "sloppy")[1]


def test_a_finding_changes_no_exit_status(ask):
    asked = ask("--agent", "mistakes", "Refund order 7")
    assert asked.status == 0 and asked.err.count("Finding ") == 3
