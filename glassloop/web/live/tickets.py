"""Who may connect to our WebSocket route, which Streamlit's sign-in and `allowedHosts` do not cover.

A page that has passed both gets a ticket. It admits only that person, at that address, to that conversation.
"""

import secrets
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from .tab import Tab

LIFETIME = 60  # seconds
SIGN_IN_COOKIES = "_streamlit_user"  # a long one is split into several, whose names all start so


@dataclass(frozen=True)
class Ticket:
    tab: Tab
    conversation: str
    host: str
    sign_in: bytes
    expires: float


_tickets: dict[str, Ticket] = {}  # oldest first
_lock = threading.Lock()


def issue(tab: Tab, headers: Mapping[str, str], cookies: Mapping[str, str]) -> str:
    """The headers and cookies are those of Streamlit's own connection."""
    secret, now = secrets.token_hex(24), time.monotonic()
    with _lock:
        while _tickets and _tickets[oldest := next(iter(_tickets))].expires < now:
            del _tickets[oldest]
        _tickets[secret] = Ticket(tab, tab.conversation, headers.get("host", ""), _sign_in(cookies), now + LIFETIME)
    return secret


def admit(secret: str, headers: Mapping[str, str], cookies: Mapping[str, str]) -> Tab | None:
    ticket = _tickets.get(secret)
    if not ticket or ticket.expires < time.monotonic() or ticket.conversation != ticket.tab.conversation:
        return None
    same_address = ticket.host == headers.get("host") == _address(headers.get("origin", ""))
    return ticket.tab if same_address and secrets.compare_digest(ticket.sign_in, _sign_in(cookies)) else None


def _address(origin: str) -> str | None:
    """The host and the port."""
    try:
        return urlsplit(origin).netloc or None
    except ValueError:
        return None


def _sign_in(cookies: Mapping[str, str]) -> bytes:
    return ascii(sorted(cookie for cookie in cookies.items() if cookie[0].startswith(SIGN_IN_COOKIES))).encode()
