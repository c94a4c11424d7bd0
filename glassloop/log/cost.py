"""What model calls cost, estimated from the list prices that come with `genai-prices`. Nothing is fetched."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any
from urllib.parse import unquote

from .events import RequestSent
from .to_json import Message
from .turn import Turn
from .turn_parts import Reply

# Only their makers run these models, so a server that we do not know is a proxy, and the maker's price applies.
# Any other model there may well run on the user's own machine.
CLOSED_MODELS = {
    r"(chat)?gpt-(?!oss)|o\d|text-embedding-(3|ada)": "openai",
    "claude-": "anthropic",
    "gemini-": "google",
}
# Where LangChain's name for a provider is not that of the price list
PROVIDER_IDS = {"google_genai": "google", "xai": "x-ai", "mistralai": "mistral", "azure_openai": "azure"}
PROVIDER_IDS |= dict.fromkeys(("bedrock", "bedrock_converse", "anthropic_bedrock"), "aws")
BEDROCK_PATH = re.compile(r"/model/(?P<model>[^/]+)/(invoke|converse)[\w-]*$")


@dataclass(frozen=True)
class Cost:
    """Add them with `+`, or with `sum(costs, Cost())`. As text it is empty if no call had a known price."""

    dollars: float = 0
    priced: int = 0  # calls
    unpriced: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.dollars + other.dollars, self.priced + other.priced, self.unpriced + other.unpriced)

    def __str__(self) -> str:
        if not self.priced:
            return ""
        return f"est. {as_dollars(self.dollars)}" + (" (some calls have no known price)" if self.unpriced else "")


def as_dollars(amount: float) -> str:
    if 0 < amount < 0.0001:
        return "under $0.0001"
    return f"${amount:,.2f}" if amount >= 0.1 else f"${amount:.4f}"


def cost_of(*turns: Turn) -> Cost:
    return sum((cost for turn in turns for cost in call_costs(turn, turn.replies)), Cost())


def call_costs(turn: Turn, replies: Iterable[Reply]) -> list[Cost]:
    """For each of these replies of the turn. One that came from a recording cost nothing."""
    urls = {event.call: event.url for event in turn.events if isinstance(event, RequestSent)}
    spec = "" if turn.setup.graph else turn.setup.model  # a user's graph chooses its own models
    return [call_cost(reply, spec, urls.get(reply.call, "")) for reply in replies]


def tokens_among(message: Message, side: str, *kinds: str) -> int:
    """How many of a message's input or output tokens are of these kinds, such as `cache_read` or `reasoning`."""
    details = (message.get("usage_metadata") or {}).get(f"{side}_token_details")
    counts = details.items() if isinstance(details, dict) else ()
    # OpenAI puts its service tier before each name, as in `flex_cache_read`.
    return sum(count for name, count in counts if name.endswith(kinds) and isinstance(count, int))


def call_cost(reply: Reply, spec: str, url: str) -> Cost:
    """`spec` is the model that was asked for, if that is known, and `url` is where the request went."""
    if reply.replayed or not any(reply.tokens):
        return Cost()
    provider, _, asked_for = spec.partition(":")
    about = (reply.original or {}).get("response_metadata", {})
    answered = str(about.get("model_name", ""))
    if on_bedrock := BEDROCK_PATH.search(url):  # its price goes by the id in the path, which names the region too
        provider, answered = "bedrock", unquote(on_bedrock["model"])
    elif str(about.get("model_provider")).startswith("bedrock"):
        provider = "bedrock"
    names = () if provider in ("local", "ollama") else (answered.removeprefix("models/"), asked_for)  # Gemini's prefix
    for model in filter(None, names):
        for seller in _sellers(provider, model, url):
            if (dollars := _price(reply, model, seller, about.get("service_tier"))) is not None:
                return Cost(dollars, priced=1)
    return Cost(unpriced=1)


def _sellers(provider: str, model: str, url: str) -> list[dict[str, Any]]:
    """Whose price list may apply, the likeliest first. An imported request has no server's name left in its URL."""
    sellers = [{"provider_api_url": url}] if url.startswith("https://") else []
    if provider not in ("", "openai"):  # `openai:` is also how any compatible server is named
        sellers.append({"provider_id": PROVIDER_IDS.get(provider, provider)})
    return sellers + [{"provider_id": maker} for pattern, maker in CLOSED_MODELS.items() if re.match(pattern, model)]


def _price(reply: Reply, model: str, seller: dict[str, Any], tier: Any) -> float | None:
    from genai_prices import Usage, calc_price  # only now: its price list takes time and memory to load

    part = partial(tokens_among, reply.original or {})
    try:
        usage = Usage(  # in both libraries, the totals include their parts
            input_tokens=reply.tokens[0],
            cache_read_tokens=part("input", "cache_read"),
            cache_write_tokens=part("input", "cache_creation", "_5m_input_tokens", "_1h_input_tokens"),
            cache_write_1h_tokens=part("input", "_1h_input_tokens"),
            output_tokens=reply.tokens[1],
            output_reasoning_tokens=part("output", "reasoning"),
        )
        when = datetime.fromtimestamp(reply.started, UTC)
        context = {"service_tier": str(tier)} if tier else None
        return float(
            calc_price(usage, model, genai_request_timestamp=when, price_context=context, **seller).total_price
        )
    except (LookupError, ValueError, OverflowError, OSError):  # no such model, or senseless counts
        return None
