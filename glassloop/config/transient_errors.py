"""Tells temporary errors from permanent ones, whichever HTTP library raised them."""

import errno
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

from .errors import ExplainedError

LONGEST_WAIT = 60

# By name, so that httpx, requests, urllib, aiohttp and the providers' clients need not be imported.
TIMEOUTS = {"TimeoutError", "TimeoutException", "TimeoutExpired", "Timeout", "APITimeoutError", "ModelTimeoutError"}
LOST_CONNECTIONS = {
    *("ConnectionError", "gaierror", "URLError", "IncompleteRead", "NetworkError", "RemoteProtocolError"),
    *("ProxyError", "ChunkedEncodingError", "ClientConnectionError", "APIConnectionError", "ModelConnectionError"),
}


class Transient(ConnectionError, ExplainedError):
    """A temporary error, worth another attempt. `detail` is shown to the user, and never sent to the model."""

    def __init__(self, message: str, detail: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.detail, self.retry_after = detail, retry_after


def is_timeout(error: BaseException) -> bool:
    return any(kind.__name__ in TIMEOUTS for kind in type(error).__mro__)


def is_lost_connection(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno in (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH):
        return True
    return not status_of(error) and any(kind.__name__ in LOST_CONNECTIONS for kind in type(error).__mro__)


def is_overloaded(error: BaseException) -> bool:
    return status_of(error) in (408, 429) or status_of(error) >= 500


def status_of(error: BaseException) -> int:
    """The HTTP status that the error carries, or 0."""
    for holder in (error, getattr(error, "response", None)):
        for name in ("status_code", "status", "code"):
            if isinstance(status := getattr(holder, name, None), int) and 400 <= status < 600:
                return status
    return 0


def retry_after(error: BaseException) -> float:
    """The seconds that the server asked us to wait, or 0."""
    headers = getattr(getattr(error, "response", error), "headers", None) or {}
    value = headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0, float(value))
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return 0
