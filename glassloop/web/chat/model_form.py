"""The form that chooses the model: where it runs, with what key, and which one. Nothing is sent before a click."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from glassloop.config.errors import ExplainedError, UsageError
from glassloop.config.model_spec import PROVIDERS, ModelAddress, address_in_environment
from glassloop.models import local
from glassloop.models.provider_presets import ANOTHER_PROVIDER, BUILT_IN, SERVICES, Service, list_models, service_of
from glassloop.web import safe_html, session
from glassloop.web.drafts import Draft
from glassloop.web.widgets import bound_choice

from . import local_model

SERVICE_BY_TITLE = {service.title: service for service in SERVICES}


@dataclass
class ModelDraft(Draft):
    """The URL, key and model typed for one service. Each has its own, so no key is carried to another server."""

    service: Service = BUILT_IN
    listed: tuple[str, Sequence[str]] = ("", ())  # a URL, and the models there
    wants_list: bool = False
    passed: tuple[object, str] = (None, "")  # the fields as they were when Test passed, and what it said

    @property
    def fields(self) -> tuple[str, str, str]:
        return self["url"], self["key"], self["model"]

    @property
    def models(self) -> Sequence[str]:
        return self.listed[1] if self.listed[0] == self["url"] else []

    def spec(self) -> str:
        name: str = self["model"].strip()
        if not name:
            raise UsageError("No model is named. Pick one from the list, or type its name.")
        if name == "local" or not self.service.provider or name.partition(":")[0] in (*PROVIDERS, "local"):
            return name
        return f"{self.service.provider}:{name}"

    def address(self, provider: str) -> ModelAddress:
        if provider == "local":
            return ModelAddress(provider=provider)
        url = self["url"].strip().rstrip("/").removesuffix("/chat/completions")
        if not url and provider in PROVIDERS:
            raise UsageError("The base URL is empty. Type the server's address, such as http://localhost:8000/v1.")
        address = session.model_choice().address_for(provider, url, self["key"].strip())
        if self.service.key == "needed" and not address.key and url == self.service.url:
            raise UsageError(f"{self.service.title} needs a key. Paste yours under Key.")
        return address


def model_form(place: str = "sidebar") -> None:
    """`place` tells two forms on one page apart."""
    draft = _draft(place)
    picked = bound_choice(
        f"service-{place}",
        list(SERVICE_BY_TITLE),
        draft.service.title,
        lambda title: open_service(place, SERVICE_BY_TITLE[title]),
    )
    st.selectbox("Provider", **picked)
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
    draft.show_problem()
    tested, said = draft.passed
    safe_html.show((safe_html.alert(said, "info") if tested == draft.fields else "") + safe_html.hint(in_use()))


def in_use() -> str:
    choice = session.model_choice()
    where = f" at {ModelAddress(choice.url).server_name}" if choice.url else ""
    return f"In use: {local_model.title()}{where}"


def open_service(place: str, service: Service) -> None:
    """Turns the form to this service. Its models are listed at once if that takes no typing."""
    _form(place)["service"] = service
    draft = _draft(place)
    if service.provider in PROVIDERS:
        from glassloop.models.connect import check_installed

        with draft.explained():
            check_installed(service.provider)
            has_key = bool(session.model_choice().address_for(service.provider, draft["url"]).key)
            is_as_offered = draft["url"] == draft.originals["url"]
            draft.wants_list = is_as_offered and (service.key == "none" or (service.key == "needed" and has_key))


def key_prompt() -> None:
    """Asks for a typed key again, after a restart."""
    choice = session.model_choice()
    if choice.lacks_key:
        server = ModelAddress(choice.url).server_name or choice.provider
        safe_html.show(
            safe_html.alert(f"A typed key is never saved. To go on with {choice.spec}, type its key again.", "wait")
        )
        draft = _draft("prompt")
        with draft.form(horizontal=True, vertical_alignment="bottom"):
            st.text_input(f"Key for `{server}`", type="password", autocomplete="off", **draft.field("key"))
            st.button("Use this key", type="primary", on_click=_use, args=("prompt",))
        draft.show_problem()


def _form(place: str) -> Draft:
    """Holds the service that is picked. Another model in force, also from another tab, starts the form afresh."""
    choice = session.model_choice()
    return Draft.of("model", place, choice.spec, choice.url, choice.lacks_key)


def _draft(place: str) -> ModelDraft:
    choice, form = session.model_choice(), _form(place)
    in_force = service_of(choice.provider, choice.url)
    service: Service = form.get("service", in_force)
    draft = ModelDraft.of(form.key, service.title)
    draft.service = service
    if service is in_force:
        name = choice.spec if service in (BUILT_IN, ANOTHER_PROVIDER) else choice.spec.partition(":")[2]
        draft.originals |= {"url": choice.url, "key": "", "model": name}
    else:
        draft.originals |= {"url": service.url, "key": "", "model": local.DEFAULT.spec if service is BUILT_IN else ""}
    return draft


def _server_fields(draft: ModelDraft) -> None:
    """Each reports as it is typed, so that nothing said of the earlier text stays on show."""

    def field(label: str, name: str, placeholder: str, **options: Any) -> None:
        st.text_input(label, placeholder=placeholder, live=True, **options, **draft.field(name, draft.originals[name]))

    service = draft.service
    field("Base URL", "url", "Optional" if service is ANOTHER_PROVIDER else "http://localhost:8000/v1")
    about = "It is sent only to the URL above, and is never saved."
    hint = _known_key(draft) or ("Paste your key" if service.key == "needed" else "If the server needs one")
    field("Key", "key", hint, type="password", help=about, autocomplete="off")
    if service is ANOTHER_PROVIDER:
        field("Model", "model", "groq:llama-3.3-70b-versatile")
        return
    field("Model", "model", "Pick below, or type a name")
    with st.container():
        if draft.wants_list:
            with st.spinner("Asking the server for its models"):
                _list(draft)
        if draft.models:
            pick = bound_choice(f"pick-{draft.key}", draft.models, None, partial(_pick, draft))
            label = f"Pick from {len(draft.models)} on this server"
            st.selectbox(label, placeholder=label, label_visibility="collapsed", **pick)
        else:
            wanted = (draft, "wants_list", True)
            st.button("List models", key=f"list-{draft.key}", width="stretch", on_click=setattr, args=wanted)


def _pick(draft: ModelDraft, name: str | None) -> None:
    if name:
        draft["model"] = name


def _known_key(draft: ModelDraft) -> str:
    """Says where the key comes from if none is typed now."""
    provider = draft.service.provider or draft["model"].partition(":")[0]
    try:
        key = session.model_choice().address_for(provider, draft["url"].strip().rstrip("/")).key
    except UsageError:
        return ""
    if key and provider in PROVIDERS and key == address_in_environment(provider).key:
        return "From the environment"
    return "Held in memory" if key else ""


def _local_models(draft: ModelDraft) -> None:
    titles = {choice.spec: choice.model.title for choice in local.CHOICES}
    try:
        named = local.find(draft["model"])
    except local.LocalModelError:
        named = None
    current = next((choice.spec for choice in local.CHOICES if choice.model == named), None)
    st.radio(
        "Built-in model",
        format_func=titles.__getitem__,
        captions=[choice.facts for choice in local.CHOICES],
        **bound_choice(f"local-{draft.key}", list(titles), current, partial(_pick, draft)),
    )
    about = "Or any GGUF file: `local:PATH.gguf`, or `local:OWNER/REPO/FILE.gguf` from Hugging Face."
    st.text_input("Model", help=about, **draft.field("model", draft.originals["model"]))


def _checked(draft: ModelDraft) -> tuple[str, ModelAddress]:
    from glassloop.models.connect import check_model

    check_model(spec := draft.spec())
    return spec, draft.address(spec.partition(":")[0])


def _list(draft: ModelDraft) -> None:
    draft.wants_list = False
    with draft.explained():
        draft.listed = draft["url"], list_models(address := draft.address(draft.service.provider))
        if not draft.models:
            raise ExplainedError(f"{address.server_name} has no chat models. {draft.service.if_empty}")


def _test(draft: ModelDraft) -> None:
    from glassloop.models.trial_call import try_a_tool_call

    draft.passed = None, ""
    with draft.explained():
        draft.passed = draft.fields, try_a_tool_call(*_checked(draft), session.workspace().settings.limits)


def _use(place: str) -> None:
    form, draft = _form(place), _draft(place)
    with draft.explained():
        session.model_choice().use(*_checked(draft))
        # What is in force may have been so before, and its form must not come back as it was left.
        for used in (form, draft, _form(place)):
            used.reset()
        _draft(place).reset()
        _draft(place).listed = draft.listed
