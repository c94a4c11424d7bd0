"""Lets Streamlit finish with one click or edit before it gets the next.

Left alone, it drops a run as soon as the browser reports anything else, even halfway through a callback. A quick click
that also leaves a field is two reports, so the click or the typed text would be lost.
"""

import asyncio
from contextlib import suppress

from google.protobuf.message import DecodeError
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

STREAMLIT_SOCKET = "/_stcore/stream"
LONGEST_WAIT = 2.0  # seconds from a run's start. A longer one, such as a slow tool's, can still be interrupted.


class InOrder:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket" or not scope["path"].endswith(STREAMLIT_SOCKET):
            await self._app(scope, receive, send)
            return
        loop, finished, deadline = asyncio.get_running_loop(), asyncio.Event(), 0.0

        async def receive_in_order() -> Message:
            nonlocal deadline
            if _asks_for_a_run(message := await receive()):
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(deadline):
                        await finished.wait()
                finished.clear()
                deadline = loop.time() + LONGEST_WAIT
            return message

        async def send_and_notice(message: Message) -> None:
            if _ends_a_run(message):
                finished.set()
            await send(message)

        await self._app(scope, receive_in_order, send_and_notice)


def _asks_for_a_run(message: Message) -> bool:
    with suppress(DecodeError):  # Streamlit reports a message that cannot be read
        return BackMsg.FromString(message.get("bytes") or b"").HasField("rerun_script")
    return False


def _ends_a_run(message: Message) -> bool:
    sent = ForwardMsg.FromString(message.get("bytes") or b"")
    return sent.HasField("script_finished") and sent.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN


IN_ORDER = Middleware(InOrder)
