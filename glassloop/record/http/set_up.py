"""Knows the requests that are no work of the graph's: they set a client up, or they report on the program.

Whether a client makes one depends on its caches, so a replay neither misses it nor is surprised by it.
"""

import json
import re
from urllib.parse import urlsplit

from glassloop.config.keys import HIDDEN
from glassloop.log.events import SetUp

from ..tape import HttpReply
from .exchange import Request

# Each is searched for in an address's host and path.
SIGN_IN = re.compile(
    r"/(oauth2?|openid-connect|connect|identity)/([\w.]+/)*(access_?)?token$"
    r"|^oauth2\.googleapis\.com/token$|^iamcredentials\.googleapis\.com/|^sts\.([\w-]+\.)?amazonaws\.com/"
    r"|^(169\.254\.(169\.254|170\.2)|metadata\.google\.internal)/"  # where a cloud's machines get their credentials
    r"|/\.well-known/openid-configuration$"
)
VOCABULARY = re.compile(
    r"\.tiktoken$|^openaipublic\.blob\.core\.windows\.net/|/nltk/nltk_data/"
    r"|^huggingface\.co/.*/(tokenizer\w*|vocab|merges|special_tokens_map|added_tokens)\.\w+$"
)
TELEMETRY = re.compile(
    r"^(telemetry|scarf)\.|(^|\.)(posthog\.com|scarf\.sh)/(batch|capture|e|i|flags|decide|python-telemetry)\b"
    r"|^api\.segment\.io/v1/|^api(-eu)?\.mixpanel\.com/(track|engage)|^api2\.amplitude\.com/"
    r"|^www\.google-analytics\.com/|^huggingface\.co/api/telemetry/"
)
# In this order: LangSmith, Langfuse, OpenTelemetry, Sentry, Datadog, Braintrust, Weave and Opik.
TRACER = re.compile(
    r"/runs/multipart$|/api/public/ingestion$|/v1/traces$|/api/\d+/envelope/$|/v0\.\d/traces$|/logs3$"
    r"|/call/upsert_batch$|/v1/private/(spans|traces)/batch$"
)
LANGSMITH_PATHS = re.compile(r"/(info|runs|runs/batch|runs/[0-9a-f-]{36})$")
GRANT = re.compile(rb'(^|&)grant_type=|"grant_type"\s*:')
_TOKEN_NAME = rb"(?:\w*(?:token|secret|key|credential|jwt|assertion|verifier)(?:_?id)?|code)"
TOKEN_FIELD = re.compile(rb'("%s"\s*:\s*")[^"]+' % _TOKEN_NAME, re.IGNORECASE)
TOKEN_PARAMETER = re.compile(rb"((?:^|&)%s=)[^&]+" % _TOKEN_NAME, re.IGNORECASE)
TOKEN_ELEMENT = re.compile(rb"(<\w*(?:token|key)(?:id)?>)[^<]+", re.IGNORECASE)

_TOKEN = {"access_token": HIDDEN, "token_type": "Bearer", "expires_in": 3600}
STAND_INS: dict[SetUp, HttpReply] = {  # for a replay whose recording lacks the request
    "sign-in": HttpReply(200, "application/json", json.dumps(_TOKEN)),
    "telemetry": HttpReply(200, "application/json", "{}"),
}


def purpose_of(request: Request) -> SetUp:
    """Empty for a request that is the graph's own work."""
    place = _host_and_path(request)
    if SIGN_IN.search(place) or GRANT.search((request.body or b"")[:10_000]):
        return "sign-in"
    if request.method in ("GET", "HEAD") and VOCABULARY.search(place):
        return "vocabulary"
    return "telemetry" if TELEMETRY.search(place) else ""


def is_from_a_tracer(request: Request) -> bool:
    """A tracer uploads a copy of the run, which would only double the record."""
    place, client = _host_and_path(request), request.header("user-agent").lower()
    if client.startswith("langsmith"):  # which also fetches prompts and datasets
        return bool(LANGSMITH_PATHS.search(place) or TRACER.search(place))
    return client.startswith("otel-otlp") or (request.method != "GET" and bool(TRACER.search(place)))


def without_tokens(body: bytes) -> bytes:
    """A sign-in or its reply, whose tokens are keys whatever they look like. One that is a single word is a token."""
    if re.fullmatch(rb"[\w.+/-]{20,}=*", body.strip()):
        return HIDDEN.encode()
    for pattern in (TOKEN_FIELD, TOKEN_PARAMETER, TOKEN_ELEMENT):
        body = pattern.sub(rb"\1" + HIDDEN.encode(), body)
    return body


def _host_and_path(request: Request) -> str:
    parts = urlsplit(request.url)
    return f"{parts.hostname}{parts.path or '/'}"
