"""The WebSocket route over which a tab is painted. What must not wait for Streamlit, such as Stop, comes up it."""

import asyncio
import json
import logging
import threading
from concurrent.futures import CancelledError
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from . import tickets

PATH = "_glassloop/live"
PROTOCOL = "glassloop"  # the ticket is offered as a second protocol, since a proxy would log it in a URL


async def _connect(socket: WebSocket) -> None:
    offered = socket.scope.get("subprotocols") or [""]
    if not (tab := tickets.admit(offered[-1], socket.headers, socket.cookies)):
        await socket.close()  # before it is accepted, this answers 403
        return
    await socket.accept(PROTOCOL)
    loop, closed = asyncio.get_running_loop(), threading.Event()

    async def send(message: str | None) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # the browser has gone, which `receive` reports too
            await (socket.close() if message is None else socket.send_text(message))

    def wait_and_send(message: str | None) -> None:
        with suppress(CancelledError):  # the server is stopping
            asyncio.run_coroutine_threadsafe(send(message), loop).result()

    def paint() -> None:
        try:
            tab.paint(wait_and_send, closed)
        finally:
            if not loop.is_closed():
                wait_and_send(None)

    # On a thread, because painting reads the store, which may have to wait.
    threading.Thread(target=paint, name="paint", daemon=True).start()
    try:
        async for message in socket.iter_text():
            if (answer := await run_in_threadpool(tab.obey, message)) is not None:
                await send(json.dumps({"answer": answer}))
    except Exception:  # the socket closes, and the browser makes a new one
        logging.getLogger(__name__).exception("A message from the page could not be handled")
    finally:
        tab.close(closed)


ROUTE = WebSocketRoute(f"/{{base:path}}{PATH}", _connect)  # under any `server.baseUrlPath`
