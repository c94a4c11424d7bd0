"""Odd values render, and cheaply."""

from glassloop.web import messages, text


def test_a_table_that_would_be_filled_out_to_a_huge_size_stays_text():
    table = "|" + "a|" * 250 + "\n|" + "-|" * 250 + "\n"
    assert text.markdown(table + "x\n").count("<td") == 250
    assert "<td" not in text.markdown(table + "x\n" * 260)


def test_something_that_only_looks_like_a_message_is_shown():
    odd = [{"type": "ai", "content": "kept", "tool_calls": calls} for calls in ([1], 5, [{"id": []}])]
    assert messages.state_view({"messages": odd}).count("kept") == 3
