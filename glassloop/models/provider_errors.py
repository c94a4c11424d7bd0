"""Turns a provider's error into one plain message with its cure."""

import re
from collections.abc import Sequence

from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessageChunk

from glassloop.config import transient_errors
from glassloop.config.errors import ExplainedError
from glassloop.config.keys import hide_keys
from glassloop.config.transient_errors import Transient
from glassloop.log.captions import shorten
from glassloop.log.to_json import valid_text

# Most servers have no error codes for these, only words.
TOO_LONG = re.compile(
    r"context.(length|size|window)|(prompt|input) is too long|too many (input )?tokens|maximum number of tokens", re.I
)
NO_TOOLS = re.compile(r"support\w* (tool|function)|tool.{0,30}(not supported|unsupported|requires)", re.I)
NO_MODEL = re.compile(r"model.{0,80}(not found|not exist)|(invalid|unknown|not a valid) model", re.I)
NO_KEY = re.compile(r"api.key|authentication", re.I)
NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.I)
NO_QUOTA = re.compile(r"quota exceeded.{0,200}limit: 0\b", re.I)
RATE_LIMIT = re.compile(r"rate.limit|tokens per (min|day)", re.I)
OVER_RATE_LIMIT = re.compile(r"Limit (\d+), (?:Used \d+, )?Requested ~?(\d+)")
WAIT = re.compile(r"(?:retryDelay\W+|try again in |retry in )(?:(\d+)h)?(?:(\d+)m)?(\d+(?:\.\d+)?)s")
TOO_MANY_TOOLS = re.compile(
    r"tools\W{1,4}(?:array too long.{0,40}maximum length|maximum number of items is) (\d+)"
    r"|(?:at most|more than) (\d+) (?:function declarations|tools)",
    re.I,
)
NO_FILES = re.compile(
    r"(image|vision|multi-?modal|pdf|file) input|(support|process|decode|load)\w* (the )?(image|vision)", re.I
)
FILTERED = re.compile(r"content_filter|content.policy|invalid_prompt|flagged", re.I)
MALFORMED_CALL = re.compile(r"MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL|tool_use_failed|error parsing tool call")

REWORD = "Take the message back and reword it, or choose another model."


class TooLong(ExplainedError):
    """The request can never be accepted at this size."""


class Refused(ExplainedError):
    """The request, or the reply to it, was refused for what it holds."""


class NotAModel(Exception):
    """The server answered, but with something other than a reply."""


class ErrorInStream(Exception):
    """A reply began well, and then the server reported an error."""


def too_long(model: str, cure: str = "or choose a larger model") -> TooLong:
    what = "This message, with any results of its tools,"
    return TooLong(f"{what} is too big for the context of {model}. Shorten it, {cure}.")


def explain(error: Exception, model: str, key_name: str) -> Exception:
    """A `Transient` if another attempt may work, else an `ExplainedError`. An unknown error comes back as it is."""
    if isinstance(error, ExplainedError):
        return error
    source = _source_of(error)
    status, text = transient_errors.status_of(source), _words_of(source)
    said = f" The server said: {_message_of(source)}"
    limited = status == 429 or bool(status in (0, 413) and RATE_LIMIT.search(text))  # Groq's come as 413
    if isinstance(error, NotAModel) or isinstance(error.__cause__, NotAModel):
        return ExplainedError(f"The server of {model} sent a page, not a reply. Check the base URL (most end in /v1).")
    if limited and (over := OVER_RATE_LIMIT.search(text)) and (size := int(over[2])) > (limit := int(over[1])):
        cause = f"This request has {size:,} tokens, and your account's rate limit for {model} is {limit:,}"
        return TooLong(f"{cause}, so waiting will not help. Shorten it, switch off some tools, or raise that limit.")
    if not limited and (isinstance(error, ContextOverflowError) or status == 413 or TOO_LONG.search(text)):
        return too_long(model)
    if status == 402 or NO_CREDIT.search(text):
        return ExplainedError(f"The account behind {model} has no credit left. Add some, or choose another model.")
    if NO_QUOTA.search(text):
        return ExplainedError(f"Your plan does not include {model}. Choose another model, or set up billing.")
    if status in (401, 403) or (status < 429 and not limited and NO_KEY.search(text)):
        cure = cure_for_key(key_name)
        return ExplainedError(f"The key for {model} is missing or was refused. {cure}{said if status == 403 else ''}")
    if most := TOO_MANY_TOOLS.search(text):
        cure = "Switch some off under Tools in the sidebar, or load fewer MCP servers."
        return ExplainedError(f"{model} takes at most {most[1] or most[2]} tools, and more are switched on. {cure}")
    if status and NO_FILES.search(text):  # some servers say so with a 404 or a 500
        return Refused(f"{model} cannot read this file. Take the message back, or choose another model.{said}")
    if MALFORMED_CALL.search(text):
        return _malformed_call(model)
    if NO_TOOLS.search(text):
        return ExplainedError(f"{model} cannot call tools. Choose a model that can, or switch the tools off.{said}")
    if status == 404 or NO_MODEL.search(text):
        cure = "Check its name, and the base URL (most end in /v1)."
        return ExplainedError(f"The server has no model {model}. {cure}{said}")
    if status <= 400 and FILTERED.search(text):
        return Refused(f"The content filter of {model} blocked this message. {REWORD}{said}")
    if transient_errors.is_timeout(error):
        return ExplainedError(f"{model} stayed silent for too long. Try again, or raise --timeout.")
    if transient_errors.is_lost_connection(error):
        cure = "Check that it is running and that the base URL is right."
        return Transient(f"The server of {model} cannot be reached. {cure}", "the connection failed")
    in_stream = not status and (
        isinstance(error, ErrorInStream) or any(hasattr(error, n) for n in ("body", "status_code"))
    )
    if limited or in_stream or transient_errors.is_overloaded(source):
        wait = transient_errors.retry_after(source) or _wait_in(text)
        what, when = "is limiting requests" if limited else "is failing", f"{wait:.0f} s" if wait >= 1 else "a moment"
        message = f"The server of {model} {what}. Try again in {when}.{said}"
        return Transient(message, f"HTTP {status}" if status else "an error in the stream", wait)
    if status:
        cure = "If your message is the cause, take it back. Or choose another model."
        return Refused(f"{model} refused the request (HTTP {status}). {cure}{said}")
    return error


def cure_for_key(key_name: str) -> str:
    if key_name:
        return f"Set {key_name}, or type one under Model in the sidebar."
    return "Type this server's key under Model in the sidebar."


def explain_listing(error: Exception, server: str) -> str:
    """Why a server gave no list of its models."""
    status = transient_errors.status_of(error)
    if status in (401, 403) or (status == 400 and NO_KEY.search(str(error))):
        return f"{server} refused the key. Check that it is whole, and that it is for this server."
    if transient_errors.is_lost_connection(error) or transient_errors.is_timeout(error):
        return f"{server} cannot be reached. Check that it is running, and that the base URL is right."
    said = f" The server said: {_message_of(error)}" if status and status != 404 else ""
    return f"{server} gave no list of models. Check the base URL (most end in /v1), or type a model's name.{said}"


def refusal_in(explained: ExplainedError) -> str:
    """The words to look a workaround up by. Empty unless the request itself is at fault."""
    if isinstance(explained, TooLong):
        return "too big"
    source = _source_of(explained.__cause__ or explained)
    if isinstance(explained, Refused) and (source is explained or FILTERED.search(str(source))):
        return "filtered"  # so that the only workaround is to leave earlier messages out
    is_about_request = isinstance(explained, Refused) or transient_errors.status_of(source) in (400, 404, 422)
    return _words_of(source) if is_about_request else ""


def check_finish(chunks: Sequence[AIMessageChunk], model: str) -> None:
    """Raises if the reply is a refusal, was filtered, or lost a malformed call. Providers send those with HTTP 200."""
    metadata = {name: value for chunk in chunks for name, value in chunk.response_metadata.items() if value}
    finish, kind = str(metadata.get("finish_reason", "")), metadata.get("normalized_finish_reason")
    if MALFORMED_CALL.search(finish):
        raise _malformed_call(model)
    if kind == "refusal":
        blocks = (block for chunk in chunks for block in chunk.content if isinstance(block, dict))
        words = shorten(valid_text("".join(str(block.get("refusal", "")) for block in blocks)), 300)
        raise Refused(f"{model} refused to answer. {REWORD}" + (f" It said: {words}" if words else ""))
    if kind == "content_filter" or finish.startswith("content_filter"):
        raise Refused(f"The content filter of {model} blocked the reply. {REWORD}")
    if metadata.get("prompt_feedback", {}).get("block_reason"):
        raise Refused(f"The content filter of {model} blocked this message. {REWORD}")


def _malformed_call(model: str) -> Transient:
    message = f"{model} wrote a tool call that its server could not read. Try again, or choose another model."
    return Transient(message, "the model wrote a malformed tool call")


def _source_of(error: BaseException) -> BaseException:
    """LangChain's errors for Gemini leave the status and the body on the error that caused them."""
    cause = error.__cause__
    return cause if cause and not transient_errors.status_of(error) and transient_errors.status_of(cause) else error


def _words_of(error: BaseException) -> str:
    return f"{error} {getattr(error, 'body', '')}"


def _wait_in(text: str) -> float:
    """Gemini and Groq give the wait in the error's body, as in `37s` or `9m38.5s`."""
    hours, minutes, seconds = found.groups("0") if (found := WAIT.search(text)) else "000"
    return float(hours) * 3600 + float(minutes) * 60 + float(seconds)


def _message_of(error: BaseException) -> str:
    body = getattr(error, "body", None) or getattr(error, "error", None) or getattr(error, "details", None)
    while body and isinstance(body, dict | list):
        body = body[0] if isinstance(body, list) else body.get("message") or body.get("error")
    return shorten(hide_keys(valid_text(str(body or error))), 300)
