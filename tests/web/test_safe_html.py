"""Odd values render, and cheaply."""

import pytest

from glassloop.config.agent_setup import AgentSetup
from glassloop.log.events import TurnStarted
from glassloop.log.turn import Turn
from glassloop.web import messages, safe_html, shared_workspace
from glassloop.web.transcript import Transcript


def test_a_table_that_would_be_filled_out_to_a_huge_size_stays_text():
    table = "|" + "a|" * 250 + "\n|" + "-|" * 250 + "\n"
    assert safe_html.markdown(table + "x\n").count("<td") == 250
    assert "<td" not in safe_html.markdown(table + "x\n" * 260)


def test_something_that_only_looks_like_a_message_is_shown():
    odd = [{"type": "ai", "content": "kept", "tool_calls": calls} for calls in ([1], 5, [{"id": []}])]
    assert messages.state_view({"messages": odd}).count("kept") == 3


def test_a_traceback_opens_at_the_last_frame_that_is_the_users_own():
    report = (
        "Traceback (most recent call last):\n"
        '  File "/shop/graph.py", line 9, in node\n    total(order)\n'
        '  File "/shop/prices.py", line 3, in total\n    return parse(order) < 1\n           ^^^^^^^^^^^^\n'
        '  File "/venv/site-packages/library.py", line 70, in parse\n    raise ValueError\nValueError\n'
    )
    opened, folded = safe_html.traceback(report).split("<details")
    assert "<b>total</b>, line 3 of <code>/shop/prices.py</code>" in opened
    assert "return parse(order) &lt; 1\n       ^^^" in opened
    assert "library.py" not in opened and "library.py" in folded


@pytest.mark.parametrize(
    ("graph", "question", "shown"),
    [
        ("poem", '{"topic": "<b>", "verses": [1]}', "<small>topic</small> &lt;b&gt;\n<small>verses</small> [1]"),
        ("poem", "{}", ">{}<"),
        ("", '{"a": 1}', ">{&quot;a&quot;: 1}<"),
    ],
)
def test_only_a_graph_that_takes_inputs_has_them_shown_by_field(chat, monkeypatch, graph, question, shown):
    monkeypatch.setattr(shared_workspace, "workspace", lambda: chat.workspace)
    start = TurnStarted(question=question, setup=AgentSetup(graph=graph))
    assert shown in Transcript(Turn(0, [start])).blocks()["0"]
