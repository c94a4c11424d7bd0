"""Sends a recorded request again, outside any conversation. No tool runs, and nothing is stored."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

import httpx2
from langchain_core.messages import BaseMessage

from glassloop.config.errors import ExplainedError, UsageError, summary
from glassloop.config.json_object import parse_object
from glassloop.config.keys import hide_keys
from glassloop.config.limits import Limits
from glassloop.config.model_spec import PROVIDERS, ModelAddress, address_in_environment, is_local, split
from glassloop.log import captions, wire
from glassloop.log.to_json import Message, jsonable, to_json
from glassloop.record.recorder import Recorder
from glassloop.record.run_context import Halt, RunContext

from . import local
from .connect import connect, key_variable
from .provider_errors import cure_for_key, explain
from .translate_request import messages_in, tools_in
from .warm_up import queued, start_local

PROVIDER_OF = {"openai-chat": "openai", "openai-responses": "openai", "gemini": "google_genai"}
PROVIDER_OF |= {"anthropic": "anthropic", "ollama": "ollama"}


@dataclass(frozen=True)
class RequestToResend:
    """Where a request went. An imported one has only a path, since a file must not choose where anything is sent."""

    url: str
    prompt: wire.Prompt

    @property
    def provider(self) -> str:
        """Empty for a request that is no chat, such as one for embeddings."""
        return PROVIDER_OF.get(self.prompt.api, "")

    @property
    def path(self) -> str:
        """What follows the provider's base URL."""
        path = wire.providers_path(self.url)
        return path.removeprefix("/v1") if self.provider == "openai" else path

    @property
    def server(self) -> str:
        """Its base URL, if that is known."""
        base = self.url.partition("?")[0].removesuffix(self.path.partition("?")[0])
        return base if base.startswith(("http://", "https://")) and base != self.url else ""


@dataclass
class Resend:
    """One attempt. Another thread may read it while `run` fills it in."""

    recorded: RequestToResend
    body: str  # as the user left it
    spec: str
    address: ModelAddress
    limits: Limits
    only_messages: bool = False  # Only the messages and tools are sent, and no other option of the body.
    started: float = field(default_factory=time.time)
    ended: float = 0
    status: str = "Waiting for the model"
    error: str = ""
    when_over: Callable[[], None] = lambda: None  # called when it ends or is stopped, or at both
    _reply: Callable[[], Message] | None = None

    def __post_init__(self) -> None:
        """Raises `UsageError`, before anything is sent."""
        self._run = RunContext(limits=self.limits, leaves_retries=True)  # someone is waiting, so it is tried only once
        self._request = parse_object(self.body, "request", "Nothing was sent. Correct it, or reset it.")
        self.only_messages |= not self._takes_the_same_format()
        try:
            prompt = wire.read_request(self.recorded.url, self.body)
            self._translated = (messages_in(prompt), tools_in(prompt)) if self.only_messages else None
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            cause = "A message or a tool in the request is malformed, or a result has no call before it"
            raise UsageError(f"{cause}. Correct it, or reset the request.") from error

    @property
    def reply(self) -> Message | None:
        """As far as it has come."""
        return self._reply() if self._reply else None

    @property
    def stopped(self) -> bool:
        return self._run.halted.is_set()

    def stop(self) -> None:
        """It is over at once. Its thread hangs up at the reply's next piece."""
        if not self.ended:
            self._run.halted.set()
            self._end()

    def _end(self) -> None:
        self.ended = self.ended or time.time()
        self.when_over()

    def run(self) -> None:
        run = self._run
        try:
            address = self.address
            turn_in_queue: AbstractContextManager[None] = nullcontext()
            if is_local(self.spec):
                address = start_local(self.spec, "", [], lambda now: setattr(self, "status", now.text), warm=False)
                turn_in_queue = queued(local.find(self.spec).title, run)
            if self._translated:
                with Recorder(run).recording():
                    self._ask_through_langchain(address, *self._translated)
            else:
                with turn_in_queue:
                    self._post(address)
        except Halt:
            pass
        except Exception as error:
            explained = explain(error, self.spec, key_variable(self.spec, self.address))
            self.error = hide_keys(str(explained) if isinstance(explained, ExplainedError) else summary(explained))
        finally:
            self._end()

    def _takes_the_same_format(self) -> bool:
        provider, api = split(self.spec)[0], self.recorded.prompt.api
        if not self.recorded.url or provider == "local":
            return bool(self.recorded.url) and api == "openai-chat"
        if provider != self.recorded.provider:
            return False
        if provider == "anthropic" and wire.is_in_a_cloud(self.recorded.url):  # whose body Anthropic would refuse
            return False
        # Few servers have Responses, besides OpenAI's own.
        return api != "openai-responses" or _base(self.address) in (self.recorded.server, PROVIDERS["openai"].url)

    def _post(self, address: ModelAddress) -> None:
        provider, name = split(self.spec)
        path, request, local_model = self.recorded.path, self._request, provider == "local"
        if _base(address) == self.recorded.server:  # Azure wants the `api-version` that it got then
            path = f"{path.partition('?')[0]}?{self.recorded.url.partition('?')[2]}"
        if provider == "google_genai":  # its model is named in the URL
            path = path.replace(f"/{self.recorded.prompt.model}:", f"/{quote(name.removeprefix('models/'), '')}:")
        elif not local_model:
            request = request | {"model": name}
        headers = {"Content-Type": "application/json"}
        headers |= {"anthropic-version": "2023-06-01"} if provider == "anthropic" else {}
        if address.key:
            is_google = provider == "google_genai"
            headers |= {"x-goog-api-key": address.key} if is_google else {"Authorization": f"Bearer {address.key}"}
            if "api-version=" in path:
                headers["api-key"] = address.key  # as Azure wants it
        base = httpx2.URL(_base(address).removesuffix("/v1") if provider == "ollama" else _base(address))
        url = base.copy_with(path=base.path.rstrip("/") + path.partition("?")[0])
        url = url.copy_merge_params(path.partition("?")[2])
        timeout = self.limits.local_timeout if local_model else self.limits.timeout
        options: dict[str, Any] = {"headers": headers, "timeout": timeout, "trust_env": not local_model}
        with httpx2.stream("POST", url, content=to_json(request).encode(), **options) as response:
            if not response.is_success:
                said = captions.shorten(hide_keys(response.read().decode(errors="replace")), 400)
                cure = f" {cure_for_key(key_variable(self.spec, address))}" if response.status_code == 401 else ""
                raise ExplainedError(f"{self.spec} refused the request (HTTP {response.status_code}).{cure} {said}")
            pieces: list[str] = []
            self._reply = lambda: wire.read_reply(self.recorded.prompt.api, "".join(pieces))
            for piece in response.iter_text():
                self._run.sleep(0)  # raises Halt after a stop
                pieces.append(piece)
        if not ((reply := self.reply) and (reply["content"] or "tool_calls" in reply or "usage_metadata" in reply)):
            raise ExplainedError(
                f"{self.spec} sent no reply. It said: {captions.shorten(hide_keys(''.join(pieces)), 400)}"
            )

    def _ask_through_langchain(self, address: ModelAddress, messages: list[BaseMessage], tools: list[Any]) -> None:
        reply = jsonable(connect(self.spec, address, self.limits).bind_tools(tools).invoke(messages))
        self._reply = lambda: reply


def address_for(spec: str, server: str, chats: ModelAddress) -> ModelAddress:
    """At this server, or else where the chat would send this model. It has a key only if that server has one."""
    provider = split(spec)[0]
    if provider not in PROVIDERS:
        return chats  # which a model of another provider ignores
    known = [address for address in (chats, address_in_environment(provider)) if address.provider == provider]
    if not server:
        return known[0]
    there = (each for each in known if httpx2.URL(_base(each)).copy_with(userinfo=b"", query=None) == server)
    return next(there, ModelAddress(server, provider=provider))


def _base(address: ModelAddress) -> str:
    return (address.url or PROVIDERS[address.provider].url).rstrip("/")
