"""Lets Streamlit finish with one click or edit before it gets the next.

Left alone, it drops a run as soon as the browser reports anything else, even halfway through a callback. A quick click
that also leaves a field is two reports, so the click or the typed text would be lost.

This reads Streamlit's own messages, which are no public API. So it fails safe: if Streamlit is not as it expects, it
stands aside, and a message that it cannot read is passed on at once.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

import streamlit as st
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .live.route import PATH as OUR_SOCKET

LONGEST_WAIT = 2.0  # seconds from a run's start. A longer one, such as a slow tool's, can still be interrupted.
NEVER_CACHED = 1e9  # bytes


class InOrder:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket" or scope["path"].endswith(f"/{OUR_SOCKET}"):
            await self._app(scope, receive, send)
            return
        loop, finished, deadline = asyncio.get_running_loop(), asyncio.Event(), 0.0

        async def receive_in_order() -> Message:
            nonlocal deadline
            if _holds(_asks_for_a_run, message := await receive()):
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(deadline):
                        await finished.wait()
                finished.clear()
                deadline = loop.time() + LONGEST_WAIT
            return message

        async def send_and_notice(message: Message) -> None:
            if _holds(_ends_a_run, message):
                finished.set()
            await send(message)

        await self._app(scope, receive_in_order, send_and_notice)


def in_order_if_possible(app: ASGIApp) -> ASGIApp:
    """Called once, when the server starts."""
    try:
        _check_streamlit()
    except Exception as error:
        warning = "Streamlit %s is not as Glassloop expects, so a click that closely follows another may be lost: %s"
        logging.getLogger(__name__).warning(warning, st.__version__, error)
        return app
    return InOrder(app)


def _check_streamlit() -> None:
    """Raises if anything that this module assumes is no longer so."""
    from streamlit.proto.BackMsg_pb2 import BackMsg
    from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

    click = BackMsg()
    click.rerun_script.SetInParent()
    ending = ForwardMsg(script_finished=ForwardMsg.FINISHED_SUCCESSFULLY)
    if not (_asks_for_a_run(click.SerializeToString()) and _ends_a_run(ending.SerializeToString())):
        raise ValueError("its messages have changed")
    # A click lists what the browser has cached. If it drops one of those while the click waits, the page stops.
    if st.get_option("global.minCachedMessageSize") < NEVER_CACHED:
        raise ValueError("global.minCachedMessageSize is set lower than in Glassloop's .streamlit/config.toml")


def _holds(test: Callable[[bytes], bool], message: Message) -> bool:
    try:
        return test(message.get("bytes") or b"")
    except Exception:  # it is Streamlit's or the browser's to report
        return False


def _asks_for_a_run(body: bytes) -> bool:
    from streamlit.proto.BackMsg_pb2 import BackMsg

    return BackMsg.FromString(body).HasField("rerun_script")


def _ends_a_run(body: bytes) -> bool:
    from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

    sent = ForwardMsg.FromString(body)
    return sent.HasField("script_finished") and sent.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN


IN_ORDER = Middleware(in_order_if_possible)
