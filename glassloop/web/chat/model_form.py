"""The form that chooses the model: where it runs, with what key, and which one. Nothing is sent before a click."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import streamlit as st

from glassloop.config.errors import ExplainedError, UsageError
from glassloop.config.model_spec import PROVIDERS, ModelAddress, address_in_environment
from glassloop.models import local
from glassloop.models.services import ANOTHER_PROVIDER, BUILT_IN, SERVICES, Service, list_models, service_of
from glassloop.web import session, text
from glassloop.web.widgets import bound

from . import local_model

SERVICE_BY_TITLE = {service.title: service for service in SERVICES}


@dataclass
class ModelDraft:
    """What one form holds until it is used. A new draft has new widgets, so no key is carried to another server."""

    service: Service
    url: str
    model: str
    in_force: object  # what was in force when the draft began
    key: str = field(default="", repr=False)
    models: list[str] = field(default_factory=list)
    wants_list: bool = False
    notice: str = ""  # HTML
    id: str = field(default_factory=lambda: uuid4().hex)

    def spec(self) -> str:
        name = self.model.strip()
        if not name:
            raise UsageError("No model is named. Pick one from the list, or type its name.")
        if name == "local" or not self.service.provider or name.partition(":")[0] in (*PROVIDERS, "local"):
            return name
        return f"{self.service.provider}:{name}"

    def address(self, provider: str) -> ModelAddress:
        if provider == "local":
            return ModelAddress(provider=provider)
        url = self.url.strip().rstrip("/").removesuffix("/chat/completions")
        if not url and provider in PROVIDERS:
            raise UsageError("The base URL is empty. Type the server's address, such as http://localhost:8000/v1.")
        address = session.model_choice().address_for(provider, url, self.key.strip())
        if self.service.key == "needed" and not address.key and url == self.service.url:
            raise UsageError(f"{self.service.title} needs a key. Paste yours under Key.")
        return address

    def bound(self, name: str) -> dict[str, Any]:
        return bound(f"{name}-{self.id}", getattr(self, name), lambda typed: self._change(name, typed))

    def _change(self, name: str, typed: str) -> None:
        setattr(self, name, typed)
        self.models = [] if name == "url" else self.models


def model_form(place: str = "sidebar") -> None:
    """`place` tells two forms on one page apart."""
    draft = _draft(place)
    picked = bound(f"service-{place}", draft.service.title, lambda title: open_service(place, SERVICE_BY_TITLE[title]))
    st.selectbox("Provider", list(SERVICE_BY_TITLE), index=SERVICES.index(draft.service), **picked)
    if draft.service is BUILT_IN:
        _local_models(draft)
    else:
        _server_fields(draft)
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Use this model", key=f"use-{place}", type="primary", width="stretch", on_click=_use, args=(place,))
        about = "Sends one small request, which should make the model call a tool."
        testing = draft.service is not BUILT_IN and st.button("Test", key=f"test-{place}", help=about)
    if testing:
        with st.spinner("Asking the model to call a tool"):
            _test(draft)
    text.show(draft.notice + text.hint(in_use()))


def in_use() -> str:
    choice = session.model_choice()
    where = f" at {ModelAddress(choice.url).server_name}" if choice.url else ""
    return f"In use: {local_model.title()}{where}"


def open_service(place: str, service: Service) -> None:
    """Starts the form afresh for this service. Its models are listed at once if that takes no typing."""
    choice = session.model_choice()
    if service is service_of(choice.provider, choice.url):
        draft = _draft_of_choice()
    else:
        draft = ModelDraft(service, service.url, local.DEFAULT.spec if service is BUILT_IN else "", _in_force())
    st.session_state[f"draft-{place}"] = draft
    if service.provider in PROVIDERS:
        from glassloop.models.connect import check_installed

        with _explained(draft):
            check_installed(service.provider)
            has_key = bool(choice.address_for(service.provider, draft.url).key)
            draft.wants_list = service.key == "none" or (service.key == "needed" and has_key)


def key_prompt() -> None:
    """Asks for a typed key again, after a restart."""
    choice = session.model_choice()
    if choice.lacks_key:
        server = ModelAddress(choice.url).server_name or choice.provider
        text.show(text.alert(f"A typed key is never saved. To go on with {choice.spec}, type its key again.", "wait"))
        draft = _draft("prompt")
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            st.text_input(f"Key for `{server}`", type="password", autocomplete="off", **draft.bound("key"))
            st.button("Use this key", on_click=_use, args=("prompt",))
        text.show(draft.notice)


def _draft(place: str) -> ModelDraft:
    draft: ModelDraft | None = st.session_state.get(f"draft-{place}")
    if not draft or draft.in_force != _in_force():  # also after a change in another tab
        draft = st.session_state[f"draft-{place}"] = _draft_of_choice()
    return draft


def _draft_of_choice() -> ModelDraft:
    choice = session.model_choice()
    service = service_of(choice.provider, choice.url)
    name = choice.spec if service in (BUILT_IN, ANOTHER_PROVIDER) else choice.spec.partition(":")[2]
    return ModelDraft(service, choice.url, name, _in_force())


def _in_force() -> object:
    choice = session.model_choice()
    return choice.spec, choice.url, choice.lacks_key


def _server_fields(draft: ModelDraft) -> None:
    service = draft.service
    hint = "Optional" if service is ANOTHER_PROVIDER else "http://localhost:8000/v1"
    st.text_input("Base URL", draft.url, placeholder=hint, **draft.bound("url"))
    if service.key != "none" or draft.url != service.url or draft.key or _known_key(draft):
        about = "It is sent only to the URL above, and is never saved."
        hint = _known_key(draft) or ("Paste your key" if service.key == "needed" else "If the server needs one")
        st.text_input("Key", type="password", placeholder=hint, help=about, autocomplete="off", **draft.bound("key"))
    if service is ANOTHER_PROVIDER:
        st.text_input("Model", draft.model, placeholder="groq:llama-3.3-70b-versatile", **draft.bound("model"))
        return
    st.text_input("Model", draft.model, placeholder="Pick below, or type a name", **draft.bound("model"))
    with st.container():
        if draft.wants_list:
            with st.spinner("Asking the server for its models"):
                _list(draft)
        if draft.models:
            pick = bound(f"pick-{draft.id}", None, lambda name: setattr(draft, "model", name or draft.model))
            label = f"Pick from {len(draft.models)} on this server"
            st.selectbox(label, draft.models, index=None, placeholder=label, label_visibility="collapsed", **pick)
        else:
            wanted = (draft, "wants_list", True)
            st.button("List models", key=f"list-{draft.id}", width="stretch", on_click=setattr, args=wanted)


def _known_key(draft: ModelDraft) -> str:
    """Says where the key comes from if none is typed now."""
    provider = draft.service.provider or draft.model.partition(":")[0]
    try:
        key = session.model_choice().address_for(provider, draft.url.strip().rstrip("/")).key
    except UsageError:
        return ""
    if key and provider in PROVIDERS and key == address_in_environment(provider).key:
        return "From the environment"
    return "Held in memory" if key else ""


def _local_models(draft: ModelDraft) -> None:
    titles = {choice.spec: choice.model.title for choice in local.CHOICES}
    try:
        named = local.find(draft.model)
    except local.LocalModelError:
        named = None
    current = next((choice.spec for choice in local.CHOICES if choice.model == named), None)
    st.radio(
        "Built-in model",
        list(titles),
        index=list(titles).index(current) if current else None,
        format_func=titles.__getitem__,
        captions=[choice.facts for choice in local.CHOICES],
        **bound(f"local-{draft.id}", current, lambda spec: setattr(draft, "model", spec)),
    )
    about = "Or any GGUF file: `local:PATH.gguf`, or `local:OWNER/REPO/FILE.gguf` from Hugging Face."
    st.text_input("Model", draft.model, help=about, **draft.bound("model"))


@contextmanager
def _explained(draft: ModelDraft) -> Iterator[None]:
    draft.notice = ""
    try:
        yield
    except ExplainedError as problem:
        draft.notice = text.alert(str(problem))


def _checked(draft: ModelDraft) -> tuple[str, ModelAddress]:
    from glassloop.models.connect import check_model

    check_model(spec := draft.spec())
    return spec, draft.address(spec.partition(":")[0])


def _list(draft: ModelDraft) -> None:
    draft.wants_list = False
    with _explained(draft):
        draft.models = list_models(address := draft.address(draft.service.provider))
        if not draft.models:
            draft.notice = text.alert(f"{address.server_name} has no chat models. {draft.service.if_empty}", "wait")


def _test(draft: ModelDraft) -> None:
    from glassloop.models.trial_call import try_a_tool_call

    with _explained(draft):
        draft.notice = text.alert(try_a_tool_call(*_checked(draft), session.workspace().settings.limits), "info")


def _use(place: str) -> None:
    draft: ModelDraft = st.session_state[f"draft-{place}"]
    with _explained(draft):
        session.model_choice().use(*_checked(draft))
        st.session_state[f"draft-{place}"] = used = _draft_of_choice()
        used.models = draft.models
