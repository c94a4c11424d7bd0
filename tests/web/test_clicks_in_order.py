import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from glassloop.web import clicks_in_order
from tests.support.browser import press, shown
from tests.support.server import say

CLICK = {"bytes": BackMsg(rerun_script={}).SerializeToString()}


def finished(status):
    return {"bytes": ForwardMsg(script_finished=status).SerializeToString()}


def is_passed_on(second, answers=(), path="/base/_stcore/stream"):
    """Whether a message that follows a click reaches Streamlit, once it has sent these answers."""
    incoming, passed = [CLICK, second], []

    async def from_browser():
        return incoming.pop(0)

    async def to_browser(message):
        pass

    async def streamlit(scope, receive, send):
        assert await receive() == CLICK
        following = asyncio.create_task(receive())
        for answer in answers:
            await send(answer)
        for _ in range(20):
            await asyncio.sleep(0)
        passed.append(following.done() and following.result() == second)

    connection = clicks_in_order.InOrder(streamlit)({"type": "websocket", "path": path}, from_browser, to_browser)
    with ThreadPoolExecutor() as pool:  # Playwright may have a loop running on this thread
        pool.submit(asyncio.run, connection).result()
    return passed[0]


@pytest.mark.parametrize(
    ("answer", "passed"),
    [
        ({"bytes": ForwardMsg(new_session={}).SerializeToString()}, False),
        (finished(ForwardMsg.FINISHED_EARLY_FOR_RERUN), False),
        (finished(ForwardMsg.FINISHED_SUCCESSFULLY), True),
        (finished(ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY), True),
    ],
    ids=["begun", "begun again", "finished", "fragment finished"],
)
def test_a_click_waits_until_the_one_before_has_been_handled(answer, passed, monkeypatch):
    monkeypatch.setattr(clicks_in_order, "LONGEST_WAIT", 3600)
    assert is_passed_on(CLICK, [answer]) is passed


def test_a_click_waits_wherever_streamlit_has_its_socket(monkeypatch):
    monkeypatch.setattr(clicks_in_order, "LONGEST_WAIT", 3600)
    assert not is_passed_on(CLICK, path="/elsewhere")


def test_a_long_run_can_be_interrupted(monkeypatch):
    monkeypatch.setattr(clicks_in_order, "LONGEST_WAIT", 0)
    assert is_passed_on(CLICK)


def test_nothing_else_waits():
    assert is_passed_on({"type": "websocket.disconnect"})
    assert is_passed_on({"bytes": b"\xff not a message"})
    assert is_passed_on(CLICK, path="/_glassloop/live")


def test_a_message_to_the_browser_that_cannot_be_read_ends_nothing(monkeypatch):
    monkeypatch.setattr(clicks_in_order, "LONGEST_WAIT", 3600)
    assert is_passed_on(CLICK, [{"bytes": b"\xff not a message"}, finished(ForwardMsg.FINISHED_SUCCESSFULLY)])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("streamlit.proto.BackMsg_pb2.BackMsg", ForwardMsg),
        ("streamlit.get_option", lambda name: 10_000),
    ],
    ids=["messages", "cache"],
)
def test_it_stands_aside_if_streamlit_is_not_as_expected(name, value, monkeypatch, caplog):
    monkeypatch.setattr("streamlit.get_option", lambda name: 1e12)
    assert isinstance(clicks_in_order.in_order_if_possible(app := object()), clicks_in_order.InOrder)
    monkeypatch.setattr(name, value)
    assert clicks_in_order.in_order_if_possible(app) is app
    assert "not as Glassloop expects" in caplog.text


def test_a_click_that_also_leaves_a_field_loses_neither_the_click_nor_the_text(serve, page, server):
    server.will(*[say("Hello.")] * 9)
    page.goto(serve().url + "compare")
    page.get_by_label("Question").fill("Hi")
    press(page, "Compare")
    shown(page, "byte for byte.")
    prompt = page.get_by_label("System prompt")
    usual = prompt.input_value()
    for word in ("brief", "plain", "kind", "long", "warm", "exact", "calm", "formal"):
        prompt.fill(usual.replace("short", word))
        press(page, "Compare")
        page.locator("ins", has_text=word).wait_for()
    assert len(server.bodies) == 9
