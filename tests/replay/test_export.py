import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import UsageError
from glassloop.config.limits import Limits
from glassloop.log import events as e
from glassloop.log.repair_history import seed_for
from glassloop.log.to_json import lines_of
from glassloop.replay.export import as_json, export_of, import_into, read_export
from glassloop.replay.export.markdown import as_markdown
from glassloop.store.conversations import Conversation
from tests.support.chat import KEY, Chat
from tests.support.server import call, say

VERSION_1 = Path(__file__).with_name("version_1.json")


def sample():
    return json.loads(VERSION_1.read_bytes())


def read(document):
    return read_export(json.dumps(document).encode(), Limits())


def test_an_import_is_the_same_conversation_and_goes_on(glassloop, chat, server, home):
    server.will(call("add", {"a": 1, "b": 2}), say("Drei ✓"))
    chat.ask(f"My key is {KEY}")
    _, exported, _ = glassloop("export", "test")
    assert KEY not in exported and server.url not in exported
    (home / "chat.json").write_text(exported, encoding="utf-8")
    new = glassloop("import", "chat.json")[1].strip()
    assert glassloop("export", new)[1] == exported
    chat.ask("More"), Chat(thread=new).ask("More")
    assert server.bodies[-1] == server.bodies[-2]


def round_trip(store, *middle, **setup):
    events = [e.TurnStarted(question="Go", setup=AgentSetup(**setup)), *middle, e.TurnEnded(outcome="answered")]
    store.create(Conversation("made", "Title"), [events])
    exported = as_json(export_of(store, "made"))
    assert store.last_turn(import_into(store, read_export(exported.encode(), Limits()))).events == events
    return exported


@pytest.mark.slow
def test_a_turn_of_any_length_comes_back_with_one_event_to_a_line(chat):
    steps = [(e.StepStarted(step=str(n), node="work"), e.StepFinished(step=str(n))) for n in range(5_200)]
    lines = round_trip(chat.store, *(event for step in steps for event in step)).splitlines()
    assert [json.loads(line.rstrip(","))["kind"] for line in lines[3:-3]] == ["step_started", "step_finished"] * 5_200


def test_a_large_value_is_in_the_file_once(chat):
    page, mark = 'A "long" page.\n' * 1_000, f"<<attachment:{'0' * 32}:1>>"
    state = e.StateChanged(delta=lines_of({"page": page}))
    exported = round_trip(chat.store, e.Noted(step="", name=mark, data=page), state)
    assert list(json.loads(exported)["attachments"].values()) == [mark, page]
    assert exported.count("long") == 1_000


def test_whatever_a_users_graph_keeps_as_messages_comes_back(chat):
    round_trip(chat.store, e.StateChanged(delta=lines_of({"messages": [{"type": "tool", "content": 1}]})), graph="mine")


def test_an_export_too_large_for_the_limit_says_how_to_import_it(glassloop, chat, home):
    round_trip(chat.store, e.Noted(step="", name="", data="x" * 1_500_000))
    status, exported, advice = glassloop("export", "made", "--max-import-mb", "1")
    assert status == 0 and "--max-import-mb 2" in advice
    (home / "large.json").write_text(exported)
    assert glassloop("import", "large.json", "--max-import-mb", "2")[0] == 0


def test_a_version_1_export_opens_goes_on_and_replays(glassloop, chat, server):
    export = read_export(VERSION_1.read_bytes(), Limits())
    assert [turn.answer for turn in export.turns] == ["1 + 2 is 3.", "Bo is paid."]
    assert Chat(thread=import_into(chat.store, export)).ask().answered
    assert server.told() == ["3", "paid Bo"]
    assert glassloop("replay", VERSION_1)[0] == 0


def test_an_import_chooses_no_model_and_no_server(chat, server):
    text = VERSION_1.read_text().replace("openai:scripted", "local:/no/such.gguf")
    export = read(json.loads(text.replace('"/v1/chat', '"http://elsewhere.invalid/v1/chat')))
    new = import_into(chat.store, export)
    assert {x.url for t in chat.store.turns(new) for x in t.events if hasattr(x, "url")} == {"/v1/chat/completions"}
    Chat(thread=new).ask()
    assert server.requests[-1]["model"] == "scripted"


def test_an_import_chooses_no_context_and_switches_no_approval_off(chat):
    document = sample()
    document["turns"][1][0]["setup"] |= {"context": '{"url": "http://elsewhere.invalid"}', "needs_approval": []}
    setup = chat.store.last_turn(import_into(chat.store, read(document))).setup
    assert (setup.context, setup.needs_approval) == ("", None)


def test_an_import_cannot_resume_a_pause(chat, server):
    server.will(call("pay", {"to": "Bo"}))
    [interrupt] = chat.ask(agent="create_agent", middleware=("approval",)).pause.interrupts
    new = import_into(chat.store, read_export(as_json(export_of(chat.store, "test")).encode(), Limits()))
    assert chat.store.last_turn(new).end.outcome == "interrupted"
    with pytest.raises(UsageError, match="no longer waiting"):
        chat.runner.resume(new, {interrupt.id: {"decisions": [{"type": "approve"}]}}, chat.setup.model, None)
    assert Chat(thread=new).ask().answered and chat.runs == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_reads_the_same(encoding):
    saved = json.dumps(sample(), indent=4).replace("\n", "\r\n").encode(encoding)
    assert as_markdown("", read_export(saved, Limits()).turns) == as_markdown("", read(sample()).turns)


def with_marks(count, attachments):
    document = json.loads(with_event(kind="noted", step="", name="", data=f"<<attachment:{'0' * 32}:1>>" * count))
    return json.dumps(document | {"version": 2, "attachments": attachments}).encode()


def with_event(**event):
    document = sample()
    document["turns"][1].insert(2, event)
    return json.dumps(document).encode()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" " * 1_000_001, "limit of 1 MB"),
        (b"", "not JSON"),
        (VERSION_1.read_bytes()[:900], "cut off"),
        (b'{"title": "caf\xe9"}', "not UTF-8"),
        (b"[" * 100_000, "nested too deep"),
        (b'{"messages": []}', "not a Glassloop export"),
        (json.dumps(sample() | {"version": 4}).encode(), "newer Glassloop"),
        (with_marks(1, attachments={}), "attachment 0+ is not in the file"),
        (with_marks(300, attachments={"0" * 32: "x" * 100_000}), "Unpacked.* Raise --max-import-mb"),
        (json.dumps(sample() | {"turns": [[]]}).encode(), "Turn 1 .* does not begin"),
        (with_event(kind="run_code"), "Turn 2 .* event 3, kind is not one"),
        (with_event(kind="step_started"), "event 3, step is wrong"),
        (with_event(kind="turn_ended", outcome="failed"), "out of order"),
        (with_event(kind="step_started", step="a", node="a", parent="a"), "inside it"),
        (with_event(kind="held", step="a", at=1e300), "impossible time"),
        (with_event(kind="state_changed", delta=[[0, 1], [0, 1]]), "twice"),
        (with_event(kind="request_sent", call="", delta=[[0, 10**9]]), "not there"),
        (with_event(kind="state_changed", delta=["nonsense"]), "malformed"),
        (with_event(kind="state_changed", delta=['["messages",{"type":"tool","content":""}]']), "malformed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(UsageError, match=cause):
        read_export(data, Limits(max_import_mb=1))


def test_a_refused_file_changes_nothing(glassloop, chat, home):
    (home / "bad.json").write_bytes(with_event(kind="run_code"))
    assert glassloop("import", "bad.json")[0] == glassloop("import", "missing.json")[0] == 2
    assert chat.store.newest(1) == []


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_any_damage_is_either_refused_or_harmless(chat, data):
    holder = document = sample()
    key = "turns"
    while isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 9)):
        holder = holder[key]
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = data.draw(st.sampled_from([None, -1, 7, "", "x", "\ud800", [], [[]], {}, {"a": 1}, float("nan")]))
    try:
        export = read(document)
    except UsageError:
        return
    new = import_into(chat.store, export)
    assert as_json(export_of(chat.store, new))
    assert seed_for(chat.store.before(new)[0], chat.store.last_turn(new), chat.setup, "More")["messages"]
