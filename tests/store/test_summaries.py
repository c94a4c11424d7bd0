"""The table, the map and the totals of many runs say what the events say."""

import itertools
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from glassloop.config.errors import UsageError
from glassloop.log import events as e
from glassloop.replay.export.json_file import as_json, export_of, import_into, read_export
from glassloop.store import open_database, summaries
from glassloop.store.conversations import Conversation, Store
from glassloop.store.graph_totals import graph_totals
from glassloop.store.listing import Filter, every
from glassloop.store.marks import Mark, marks_of, remove_mark, save_marks
from glassloop.store.move import move
from glassloop.store.muted_findings import set_muted
from glassloop.store.run_filter import RunFilter
from glassloop.store.run_rows import SORTED_BY, count, rows
from glassloop.store.run_trends import failure_groups, finding_counts, trend
from glassloop.store.summaries import summarise
from glassloop.store.turn_labels import values_of
from tests.support.shop_graph import DESKS
from tests.support.shop_runs import add_run, events_of

ALL = RunFilter()
owners = (f"person{number}@example.com" for number in itertools.count())


@pytest.fixture
def database(copy):
    return copy()


@pytest.fixture
def store(home):
    return Store(open_database(home, ""))


def found(store, wanted=ALL, **how):
    summarise(store)
    return [row.conversation for row in rows(store, wanted, 100, **how)]


def searched(store, typed):
    summarise(store)
    return sorted(conversation.id for conversation in every(store, Filter(typed)))


def nodes_of(events):
    return [event.node for event in events if isinstance(event, e.StepStarted)]


def edges_of(events):
    return list(pairwise(["__start__", *nodes_of(events), *["__end__"] * (events[-1].outcome == "answered")]))


def labels_of(events, project):
    run = events[1]
    return {
        ("project", project),
        ("outcome", events[-1].outcome),
        ("user", run.user),
        ("metadata", f"plan={run.metadata['plan']}"),
        *(("node", node) for node in nodes_of(events)),
        *(("edge", f"{source} → {target}") for source, target in edges_of(events)),
        *[("finding", "dropped_write"), ("finding", "any")] * ("sloppy" in nodes_of(events)),
    }


RUNS = st.tuples(st.lists(st.sampled_from(DESKS), max_size=3), st.sampled_from("ab"), st.integers(0, 9), st.booleans())
LABELS = [("project", "a"), ("outcome", "failed"), ("node", "refund"), ("edge", "triage → answer"), ("user", "u1")]
LABELS += [("finding", "any"), ("finding", "dropped_write"), ("metadata", "plan=0"), ("node", "unused")]


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(RUNS, min_size=3, max_size=10), st.lists(st.sampled_from(LABELS), max_size=2), st.integers(0, 5))
def test_the_map_counts_what_the_events_say_and_only_of_its_owner(database, runs, labels, since):
    """Each example has another owner, in a database that has the runs of all those before."""
    store, kept = Store(database, next(owners)), {}
    for number, (route, project, hour, deleted) in enumerate(runs):
        about = {"user": f"u{hour % 2}", "metadata": {"plan": hour % 3}}
        events = add_run(store, str(number), route, project, at=3600 * (hour + 1), **about)
        if deleted and number % 2:
            summarise(store)
            store.delete(str(number))
        elif set(labels) <= labels_of(events, project) and hour + 1 >= since:
            kept[str(number)] = events
    wanted = RunFilter(since=3600 * since)
    for label in labels:
        wanted = wanted.having(*label)

    assert sorted(found(store, wanted)) == sorted(kept)
    graphs, nodes, failures = graph_totals(store, wanted), Counter(), Counter()
    for name, totals in (each for graph in graphs for each in graph.nodes.items()):
        nodes[name] += totals.runs
        failures[name] += totals.failures
    failed = sum(events[-1].outcome == "failed" for events in kept.values())
    assert nodes == Counter(node for events in kept.values() for node in nodes_of(events))
    assert failures == Counter(broken=failed)
    assert sum((graph.edges for graph in graphs), Counter()) == Counter(
        edge for events in kept.values() for edge in edges_of(events)
    )
    over_time = trend(store, wanted)
    assert count(store, wanted) == over_time.whole.runs == sum(each.runs for each in over_time.periods) == len(kept)
    assert over_time.whole.failures == sum(group.runs for group in failure_groups(store, wanted)) == failed


def test_another_persons_runs_reach_no_search_and_no_list_of_choices(database):
    ada, bob = Store(database, "ada@example.com"), Store(database, "bob@example.com")
    add_run(ada, "1", ["sloppy"], "secret", question="A walrus")
    save_marks(ada, "1", [Mark(turn=0, verdict="bad")])
    assert found(ada, RunFilter(words="walrus")) == searched(ada, "finding:any mark:bad") == ["1"]
    assert found(bob, RunFilter(words="walrus")) == searched(bob, "finding:any") == searched(bob, "mark:any") == []
    assert (values_of(ada, "project"), values_of(bob, "project"), marks_of(bob, "1")) == (["secret"], [], {})


def test_the_table_sorts_by_each_column_and_pages(database):
    store = Store(database)
    for number, user in enumerate("bca"):
        add_run(store, user, ["answer"], at=100 + number, user=user)
    assert (found(store), found(store, ascending=True), found(store, offset=2)) == (list("acb"), list("bca"), ["b"])
    assert found(store, sort="user", ascending=True) == list("abc")
    assert all(sorted(found(store, sort=column)) == list("abc") for column in SORTED_BY)


def test_failures_that_differ_only_in_their_particulars_are_one_group(store):
    add_run(store, "1", ["broken"])
    add_run(store, "2", ["answer", "broken"])
    for name, error in (("3", "Error code: 429"), ("4", "Error code: 500")):
        store.create(Conversation(name, ""), [[events_of([])[0], e.TurnEnded(outcome="failed", message=error)]])
    summarise(store)
    groups = failure_groups(store, ALL)
    assert [(group.node, group.runs) for group in groups] == [("broken", 2), ("", 1), ("", 1)]
    assert sorted(found(store, ALL.having("failure", groups[0].kind))) == ["1", "2"]


def test_percentiles_leave_out_turns_that_have_not_ended(store):
    start = events_of([], at=0)[0]
    for seconds in range(1, 21):
        store.create(Conversation(str(seconds), ""), [[start, e.TurnEnded(at=seconds, outcome="answered")]])
    store.create(Conversation("open", ""), [[start]])
    summarise(store)
    whole = trend(store, ALL).whole
    assert (whole.runs, whole.p50, whole.p95, whole.dollars) == (21, 10, 19, None)


def test_a_turn_that_goes_on_is_summarised_again(store):
    events = events_of(["answer"])
    store.begin("1", "Help", 0, events[:2], origin="watched")
    assert found(store, ALL.having("outcome", "running")) == ["1"]
    store.append("1", 0, 2, *events[2:])
    assert (found(store, ALL.having("outcome", "running")), found(store, ALL.having("node", "answer"))) == ([], ["1"])


def test_what_a_fork_copied_and_an_evaluations_cases_are_not_runs(store):
    first = add_run(store, "1", ["sloppy"])
    store.create(Conversation("fork", "", parent="1", parent_turn=1), [first, events_of(["answer"])])
    store.create(Conversation("case-x-0", "", origin="case"), [first])
    assert sorted(found(store)) == searched(store, "finding:any") == ["1", "fork"]
    assert found(store, RunFilter(evaluation="x")) == ["case-x-0"]


def test_a_damaged_turn_does_not_hold_up_the_rest(store):
    add_run(store, "1", ["answer"])
    add_run(store, "2", ["answer"])
    store.database.write(("UPDATE events SET body = '{' WHERE conversation = ?", (store.key("2"),)))
    assert found(store) == ["1"]


def test_a_new_kind_of_finding_has_old_turns_summarised_again(store, monkeypatch):
    add_run(store, "1", ["sloppy"])
    with monkeypatch.context() as earlier:
        earlier.setattr(summaries, "RULES", "with no kinds")
        earlier.setattr(summaries, "findings_in", lambda _: [])
        assert searched(store, "finding:any") == []
    assert searched(store, "finding:any") == ["1"]


def test_a_kind_is_muted_for_one_project(database):
    store = Store(database)
    for project in "ab":
        add_run(store, project, ["sloppy"], project)
    set_muted(store, "a", "dropped_write", True)
    assert searched(store, "finding:any") == searched(store, "finding:dropped_write") == ["b"]
    assert finding_counts(store, ALL) == {"dropped_write": 1}
    assert {row.project: row.findings for row in rows(store, ALL, 9)} == {"a": [], "b": ["dropped_write"]}
    set_muted(store, "a", "dropped_write", False)
    assert searched(store, "finding:any") == ["a", "b"]


def test_an_unknown_kind_is_refused_with_the_known_ones(store):
    with pytest.raises(UsageError, match=r"no finding 'cutoff'\. Choose from dropped_write, "):
        searched(store, "finding:cutoff")


def test_a_mark_is_searched_exported_moved_and_removed(store, chat, tmp_path):
    add_run(store, "1", ["answer"])
    save_marks(store, "1", [mark := Mark(turn=0, verdict="bad", note="Too curt")])
    assert searched(store, "mark:bad") == searched(store, "curt") == found(store, ALL.having("mark", "any")) == ["1"]
    assert searched(store, "mark:good") == []

    imported = import_into(store, read_export(as_json(export_of(store, "1")).encode(), chat.settings.limits))
    move(store.database, other := open_database(tmp_path / "other", ""), "")
    assert marks_of(store, imported) == marks_of(Store(other), "1") == {0: mark}
    assert searched(Store(other), "mark:bad") == sorted(["1", imported])

    remove_mark(store, "1", 0)
    assert searched(store, "mark:any") == [imported]
