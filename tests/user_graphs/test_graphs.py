"""What holds of any graph, whether it runs from its source or on an Agent Server."""

import threading

import pytest

from glassloop.config.errors import UsageError
from glassloop.log.to_json import messages_of, state_of
from glassloop.record.turn_commands import Go, Pace
from glassloop.replay.fork import Changes, fork, fork_before
from glassloop.runtime.engine import RunControls
from glassloop.user_graphs.broken_history import fault_in
from tests.support.chat import reach
from tests.support.server import call, refuse, say

ODD_NAME = 'join "lines" <b>[é]'


def nodes(turn):
    return [step.node for step in turn.steps.values()]


def heard(model):
    return [message["content"] for message in model.requests[-1]["messages"]]


def forked(chat, turn, step=None, question=None, results=None, update=None, **setup):
    changes = Changes(turn.setup.model_copy(update=setup), question, results or {}, update or {})
    chat.thread = fork(chat.runner, chat.thread, turn, step, changes, RunControls())
    return chat.runner.follow(chat.thread).finish()


def test_each_graph_of_the_project_is_offered(own):
    assert {"chat", "poem", "unruly"} < set(own.workspace.graphs().names())
    with pytest.raises(UsageError, match=r"'typo' is not loaded\. Choose one of: "):
        own.workspace.check(own.setup.model_copy(update={"graph": "typo"}))


def test_a_chat_streams_calls_its_tool_and_keeps_its_history(own, model):
    model.will(call("price", {"item": "tea"}), say("It is ", "5."))
    feed = own.start("Tea?", context='{"prompt": "Be kind."}')
    tokens = [event.text for event in feed if event.kind == "token" and event.text]
    turn = feed.turn
    assert (turn.answer, tokens, nodes(turn)) == ("It is 5.", ["It is ", "5."], ["think", "tools", "think"])
    [made] = list(turn.steps.values())[1].tool_calls
    assert (made.name, made.args, made.result, made.status) == ("price", {"item": "tea"}, "tea: 5", "success")
    assert heard(model)[0] == "Be kind."

    again = own.ask("Sure?")
    assert heard(model) == ["Be brief.", "Tea?", None, "tea: 5", "It is 5.", "Sure?"]
    assert [reply.text for reply in again.transcript] == ["Done."]


def test_a_call_that_a_node_answers_by_itself_belongs_to_that_step(own, model):
    model.will(call("price", {"item": "tea"}))
    steps = own.ask(graph="no_tool").steps.values()
    assert [(step.node, made.result) for step in steps for made in step.tool_calls] == [("tools", "free")]


def test_subgraphs_sends_custom_events_and_odd_names(own):
    turn = own.ask('{"topic": "rain"}', graph="poem")
    assert turn.end.output == {"text": "RAIN 0 / RAIN 1"}
    assert sorted(nodes(turn)) == sorted([*["verse", "verse:draft", "verse:polish"] * 2, ODD_NAME])
    assert len(next(iter(turn.steps.values())).beside) == 2
    notes = {(step.node, note.data["drafting"]) for step in turn.steps.values() for note in step.notes}
    assert notes == {("verse:draft", "rain 0"), ("verse:draft", "rain 1")}
    assert turn.trail.shape == own.workspace.graphs().describe(turn.setup).shape  # it took only declared edges


def test_an_edge_that_was_not_declared_is_added_when_seen(own):
    turn = own.ask("plain text fills the only text field", graph="hops")
    assert turn.end.output == {"text": "landed"}
    assert ("jump", "land", "seen") in [(edge.source, edge.target, edge.label) for edge in turn.trail.shape.edges]


def test_a_step_that_hands_over_to_its_parent_graph_ends_there(own):
    turn = own.ask("so", graph="hands_over")
    finished = [turn.steps[event.step].node for event in turn.events if event.kind == "step_finished"]
    assert finished == ["inner:hand_over", "inner", "first"]
    assert ("inner", "first") in turn.trail.taken


@pytest.mark.parametrize(
    ("question", "context", "fault"),
    [
        ('{"topik": "rain"}', "", "input has no field 'topik'. It has: topic, verses"),
        ('{"topic": "rain", "verses": "two"}', "", "wrong at verses: 'two' is not of type 'integer'"),
        ('{"topic": "rain"', "", "Give it a JSON object with any of: topic, verses"),
        ("rain", '{"api_key": "x"}', "cannot hold api_key"),
        ("rain", "[1]", "The context must be a JSON object"),
    ],
)
def test_wrong_input_is_refused_with_its_cause(own, question, context, fault):
    turn = own.ask(question, graph="poem", context=context)
    assert fault in turn.end.message
    assert not turn.steps


@pytest.mark.parametrize("answer", ["yes", False, {"a": 1}])
def test_an_interrupt_in_a_subgraph_shows_its_payload_and_takes_any_answer(own, answer):
    assert [i.value for i in own.ask("so", graph="asks").pause.interrupts] == [{"about": "so first"}]
    assert own.answer(answer).end.output == {"text": f"so first {answer}"}


@pytest.mark.parametrize(("answer", "text"), [("", "so first second"), ({"text": "new"}, "new second")])
def test_a_graph_compiled_to_pause_goes_on_with_or_without_an_update(own, answer, text):
    assert "pause before second" in own.ask("so", graph="pauses").pause.interrupts[0].value
    assert own.answer(answer).end.output == {"text": text}


def test_a_factory_gets_its_config(own):
    assert own.ask("so", graph="factory", context='{"other": true}').end.output == {"text": "so second"}


@pytest.mark.newest_libraries
def test_a_factory_gets_its_runtime(own):
    assert own.ask('{"text": ""}', graph="managed").end.output["text"] == "threads.create_run"


def test_the_functional_api(own):
    turn = own.ask("4", graph="tasks")
    assert (turn.end.output, nodes(turn)) == ("got 8", ["tasks", "double", "describe"])


def test_a_subgraph_that_keeps_its_state_is_still_nested(own):
    assert nodes(own.ask("so", graph="keeps")) == ["inner", "inner:first"]


def test_a_node_that_raises_is_marked(own):
    turn = own.ask("raise", graph="unruly")
    assert "ValueError" in turn.end.message
    assert [step.status for step in turn.steps.values()] == ["failed"]


def test_a_breakpoint_holds_its_node(own, model):
    model.will(call("price", {"item": "tea"}))
    feed = own.start(controls={"pace": Pace(breakpoints=("tools",))})
    assert [step.node for step in reach(feed, lambda turn: turn.held).held] == ["tools"]
    assert len(model.bodies) == 1
    own.send(Go())
    assert (feed.finish().answer, nodes(feed.turn)) == ("Done.", ["think", "tools", "think"])


def test_stop_ends_the_run_and_the_conversation_goes_on(own, model):
    model.will(say("Well", silence := threading.Event()))
    feed = own.start("One")
    reach(feed, lambda turn: turn.answer)
    own.stop()
    assert feed.finish().end.outcome == "stopped"
    assert own.ask("Two").answer == "Done."
    silence.set()
    assert heard(model) == ["Be brief.", "One", "Two"]


def test_a_retry_goes_on_from_the_checkpoint(own, model):
    model.will(call("price", {"item": "tea"}), refuse(500))
    assert own.ask("Tea?").end.outcome == "failed"
    assert nodes(own.ask("Tea?", retry=True)) == ["think"]
    assert heard(model) == ["Be brief.", "Tea?", None, "tea: 5"]


def test_a_fork_with_an_edited_result_reruns_nothing_and_leaves_the_original(own, model):
    model.will(call("price", {"item": "tea"}), say("It is 5."), say("Yes."), say("It is 9."))
    turn, original = own.ask("Tea?"), own.thread
    own.ask("Sure?")
    [made] = turn.tool_calls
    new = forked(own, turn, list(turn.steps.values())[2], results={made: "tea: 9"}, context='{"prompt": "Shout."}')
    assert (new.answer, new.tool_calls[made].result, len(model.bodies)) == ("It is 9.", "tea: 9", 4)
    own.ask("And?")
    assert heard(model) == ["Be brief.", "Tea?", None, "tea: 9", "It is 9.", "And?"]
    assert model.requests[-2]["messages"][0]["content"] == "Shout."
    assert own.store.find(own.thread).parent == original

    own.thread = original
    own.ask("And?")
    assert heard(model) == ["Be brief.", "Tea?", None, "tea: 5", "It is 5.", "Sure?", "Yes.", "And?"]


@pytest.mark.parametrize(("number", "history"), [(0, []), (1, ["One", "Done."])])
def test_a_fork_can_ask_a_turn_differently(own, model, number, history):
    turns = [own.ask(question) for question in ("One", "Two", "Three")]
    assert forked(own, turns[number], question="Other").number == number
    assert heard(model) == ["Be brief.", *history, "Other"]


def test_a_fork_can_update_the_state(own):
    turn = own.ask("rain", graph="poem")
    new = forked(own, turn, list(turn.steps.values())[-1], update={"lines": ["END"]})
    assert new.end.output == {"text": "RAIN 0 / RAIN 1 / END"}


def test_a_broken_history_is_not_repaired_but_explained_and_can_be_left_behind(own, model):
    own.ask("One")
    model.will(call("price", {"item": "bug"}))
    broken = own.ask("Two")
    assert own.ask("Three").end.outcome == "failed"
    assert model.refusals == ["a call with no result"]
    assert fault_in(messages_of(state_of(own.store.before(own.thread)[0]))).reason == "the call to price has no result"

    own.thread = fork_before(own.runner, own.thread, broken)
    assert own.ask("Four").answered
    assert heard(model) == ["Be brief.", "One", "Done.", "Four"]


def test_a_conversation_whose_thread_is_elsewhere_goes_on_from_its_log(own, model):
    own.ask("One")
    own.workspace.graphs().delete_thread(own.store.key(own.thread))
    own.ask("Two")
    assert heard(model) == ["Be brief.", "One", "Done.", "Two"]


def test_deleting_a_conversation_deletes_its_thread(own):
    own.ask()
    key, database = own.store.key(own.thread), own.workspace.database

    def kept():
        saved = database.checkpointer().list({"configurable": {"thread_id": key}})
        return [*own.settings.home.glob(f"threads/{key}*"), *saved]

    assert kept()
    own.runner.delete(own.thread)
    assert not kept()
