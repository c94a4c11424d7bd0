"""Turns a provider's error into one plain message with its cure."""

import re

from langchain_core.exceptions import ContextOverflowError

from glassloop.config import transient_errors
from glassloop.config.errors import ExplainedError
from glassloop.config.keys import hide_keys
from glassloop.log.to_json import valid_text
from glassloop.log.words import shorten

# Servers that are not OpenAI's have no error codes for these, only words.
TOO_LONG = re.compile(r"context.(length|size|window)|(prompt|input) is too long|too many (input )?tokens", re.I)
NO_TOOLS = re.compile(r"support\w* (tool|function)|tool.{0,30}(not supported|unsupported|requires)", re.I)
NO_MODEL = re.compile(r"model.{0,80}(not found|not exist)|(invalid|unknown|not a valid) model", re.I)
NO_KEY = re.compile(r"api.key|authentication", re.I)
NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.I)


class TooLong(ExplainedError):
    """The request does not fit the model's context."""


class NotAModel(Exception):
    """The server answered, but with something other than a reply."""


def explain(error: Exception, model: str, key_name: str) -> Exception:
    """A `Transient` if another attempt may work, else an `ExplainedError`. An unknown error comes back as it is."""
    status, text = transient_errors.status_of(error), f"{error} {getattr(error, 'body', '')}"
    said = f" The server said: {_message_of(error)}"
    if isinstance(error, NotAModel) or isinstance(error.__cause__, NotAModel):
        return ExplainedError(f"The server of {model} sent a page, not a reply. Check the base URL (most end in /v1).")
    if isinstance(error, ContextOverflowError) or status == 413 or (status != 429 and TOO_LONG.search(text)):
        what = "This message, with any results of its tools,"
        return TooLong(f"{what} is too big for the context of {model}. Shorten it, or choose a larger model.")
    if status == 402 or NO_CREDIT.search(text):
        return ExplainedError(f"The account behind {model} has no credit left. Add some, or choose another model.")
    if status in (401, 403) or (status < 429 and NO_KEY.search(text)):
        cure = f"Set {key_name}, or type one in the sidebar."
        return ExplainedError(f"The key for {model} is missing or was refused. {cure}{said if status == 403 else ''}")
    if NO_TOOLS.search(text):
        return ExplainedError(f"{model} cannot call tools. Choose a model that can, or switch the tools off.{said}")
    if status == 404 or NO_MODEL.search(text):
        return ExplainedError(
            f"The server has no model {model}. Check its name, and the base URL (most end in /v1).{said}"
        )
    if transient_errors.is_timeout(error):
        return ExplainedError(f"{model} stayed silent for too long. Try again, or raise --timeout.")
    if transient_errors.is_lost_connection(error):
        cure = "Check that it is running and that the base URL is right."
        return transient_errors.Transient(f"The server of {model} cannot be reached. {cure}", "the connection failed")
    broke_off = not status and (
        hasattr(error, "body") or hasattr(error, "status_code")
    )  # an error inside a stream that began well
    if transient_errors.is_overloaded(error) or broke_off:
        wait = transient_errors.retry_after(error)
        what = "is limiting requests" if status == 429 else "is failing"
        message = f"The server of {model} {what}. Try again in {f'{wait:.0f} s' if wait else 'a moment'}.{said}"
        return transient_errors.Transient(message, f"HTTP {status}" if status else "an error in the stream", wait)
    if status:
        return ExplainedError(
            f"{model} refused the request (HTTP {status}). Mend the cause, or choose another model.{said}"
        )
    return error


def _message_of(error: Exception) -> str:
    body = getattr(error, "body", None) or getattr(error, "error", None)
    while isinstance(body, dict):
        body = body.get("message") or body.get("error")
    return shorten(hide_keys(valid_text(str(body or error))), 300)
