"""What to change in a request that a server refused, before it is sent once more.

Only a refusal tells us of these rules, since any of these servers may stand behind any address.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from langchain_core.messages import BaseMessage

NOTE = "workarounds"  # in a reply's metadata: the names of those that its request was sent with


@dataclass(frozen=True, eq=False)
class Workaround:
    name: str
    refusal: str  # a pattern for the server's words
    shown: str  # in the step
    lasts: bool = True  # for every later request; if not, it applies only to the messages that were refused


RESPONSES_API = Workaround(
    "responses_api",
    r"v1/responses",
    "the server wants this model called through the Responses API, which is used from now on",
)
NO_SUMMARY = Workaround(
    "no_summary",
    r"reasoning[. ]summar",
    "the server gives no summary of the model's reasoning, so none is asked for",
)
NO_ENCRYPTED_REASONING = Workaround(
    "no_encrypted_reasoning",
    r"encrypted content is not supported",
    "the model has no reasoning to carry between calls, so none is asked for",
)
NO_STREAM_OPTIONS = Workaround(
    "no_stream_options",
    r"stream_options(?!\W{0,3}: ?\{)",  # and not where the server only quotes the whole request
    "the server cannot be asked for its count of tokens, so it is not asked",
)
SIGNED_CALLS = Workaround(  # Gemini's OpenAI-compatible route, for a turn that another model began
    "signed_calls",
    r"missing a thought_signature",
    "the server wants a signature on every call, so those without one get Google's placeholder",
)
ALL_REASONING = Workaround(  # DeepSeek
    "all_reasoning",
    r"reasoning_content.{0,40}must be passed back|(missing .?reasoning_content|reasoning_content is missing)",
    "the server wants reasoning back with every reply, so it is sent from now on",
)
SHORT_IDS = Workaround(  # Mistral
    "short_ids",
    r"tool call id.{0,120}length of 9",
    "the server wants call ids of nine characters, so they are rewritten",
)
DROP_REASONING = Workaround(  # signed for another system prompt, list of tools or account
    "drop_reasoning",
    r"thinking|reasoning|signature|encrypted.content|\brs_\w+",  # the last is the id of OpenAI's reasoning
    "the server refused the model's earlier reasoning, so it was left out",
    lasts=False,
)

DROP_PDFS = Workaround(
    "drop_pdfs",
    r"pdf|\bfiles?\b|input_file|document|content.{0,40}(type|string)",
    "the server refused a PDF, so PDFs were left out",
    lasts=False,
)
ABOUT_AN_IMAGE = r"image|vision|multi-?modal|mime.?type|content.{0,40}(type|string)|'user' after role 'tool'"
PLAIN_IMAGES = Workaround(  # LM Studio takes no WebP, and every server has its own limits on size
    "plain_images",
    rf"{ABOUT_AN_IMAGE}|^too big$",
    "the server refused the request, so its images are sent as small PNG or JPEG files",
    lasts=False,
)
DROP_NEW_IMAGES = Workaround(
    "drop_new_images",
    ABOUT_AN_IMAGE,
    "the server refused an image, so those that it had not accepted before were left out",
    lasts=False,
)
DROP_IMAGES = Workaround(
    "drop_images",
    ABOUT_AN_IMAGE,
    "the server refused an image, so images were left out",
    lasts=False,
)
DROP_EARLIER_FILES = Workaround(  # we cannot tell a file's size in tokens, and would blame the length of the history
    "drop_earlier_files",
    r"^too big$",
    "the request was too big, so the files of earlier messages were left out",
    lasts=False,
)
DROP_UNANSWERED = Workaround(  # or one message that is always refused would block all that follow it
    "drop_unanswered",
    r".",
    "the request was refused, so earlier messages that never got an answer were left out",
    lasts=False,
)

# Those that only change the messages, and so work with any provider.
FOR_FILES = (DROP_PDFS, PLAIN_IMAGES, DROP_NEW_IMAGES, DROP_IMAGES, DROP_EARLIER_FILES)
IN_MESSAGES = (SHORT_IDS, DROP_REASONING, *FOR_FILES, DROP_UNANSWERED)
ALL = (RESPONSES_API, NO_SUMMARY, NO_ENCRYPTED_REASONING, NO_STREAM_OPTIONS, SIGNED_CALLS, ALL_REASONING, *IN_MESSAGES)


def workarounds_for(refusal: str) -> list[Workaround]:
    return [workaround for workaround in ALL if re.search(workaround.refusal, refusal, re.I)]


def named(names: object) -> set[Workaround]:
    return {workaround for workaround in ALL if isinstance(names, list) and workaround.name in names}


def used_for(reply: BaseMessage, origin: str) -> set[Workaround]:
    """Those that this reply's request needed, if it went to this server."""
    metadata = reply.response_metadata
    return named(metadata[NOTE]) if NOTE in metadata and metadata.get("origin") == origin else set()


def lasting(workarounds: Iterable[Workaround]) -> frozenset[Workaround]:
    return frozenset(workaround for workaround in workarounds if workaround.lasts)
