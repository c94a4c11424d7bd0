"""Variables that a provider's client wants before it starts, even though a replay sends nothing."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qs, urlsplit

from glassloop.log import wire
from glassloop.log.events import RequestSent
from glassloop.log.turn import Turn

MADE_UP = "made-up"
KEYS = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY", "gemini": "GOOGLE_API_KEY"}  # by API
NAME_OF_A_KEY = re.compile(r"\b[A-Z][A-Z\d_]*_(?:KEY|TOKEN|SECRET)\b")
AZURE_PATH = re.compile(r"/openai/(deployments/|v1/|responses)")


def variables_for(turns: Iterable[Turn]) -> dict[str, str]:
    """For each provider that the turns sent a request to."""
    variables = {}
    for url in {event.url for turn in turns for event in turn.events if isinstance(event, RequestSent)}:
        if (api := wire.api_at(url)) and (key := KEYS.get(api.name.partition("-")[0])):
            variables[key] = MADE_UP
            variables |= _for_azure(url)
    return variables


def keys_named_in(error: str) -> dict[str, str]:
    return dict.fromkeys(NAME_OF_A_KEY.findall(error), MADE_UP)


def _for_azure(url: str) -> dict[str, str]:
    """Its endpoint and its version are as they were, since the recorded address holds them."""
    address, path = urlsplit(url), AZURE_PATH.search(url)
    if not (path and (versions := parse_qs(address.query).get("api-version"))):
        return {}
    return {
        "AZURE_OPENAI_API_KEY": MADE_UP,
        "AZURE_OPENAI_ENDPOINT": url[: path.start()],
        "OPENAI_API_VERSION": versions[0],
        "AZURE_OPENAI_API_VERSION": versions[0],
    }
