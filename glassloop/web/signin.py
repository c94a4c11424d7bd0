"""Who is using the page. `admit` is the only way from a page to anyone's conversations."""

from contextlib import suppress
from functools import cache
from typing import NoReturn

import streamlit as st

from glassloop.config.errors import ExplainedError
from glassloop.hosting import NEEDS_SIGN_IN, Hosting, is_loopback, is_relayed, load_hosting
from glassloop.hosting.guest_runner import GuestRunner
from glassloop.hosting.signin import NotAdmitted
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import LOCAL_OWNER
from glassloop.workspace import Workspace

from . import safe_html, shared_workspace
from .paths import SITE

PAGES = SITE / "pages"
ABOUT = "Chat with a LangGraph agent and watch its graph run. Other visitors cannot see your conversations."


def admit(workspace: Workspace) -> Runner:
    """This person's runner. For anyone who may not come in, it shows why and stops the script."""
    try:
        hosting = _hosting(workspace)
    except ExplainedError as problem:
        _stop_with("Glassloop is not set up", safe_html.alert(str(problem)))
    if hosting.sign_in:
        if not st.user.get("is_logged_in"):
            _stop_with("Glassloop", f"<p>{ABOUT}</p>", "Sign in")
        try:
            return GuestRunner(workspace, hosting, hosting.sign_in.owner(st.user))
        except NotAdmitted as refusal:
            _stop_with("This account cannot come in", safe_html.alert(str(refusal)), "Sign out")
    if not hosting.for_others and (not is_loopback(st.get_option("server.address")) or is_relayed(st.context.headers)):
        _stop_with("Glassloop needs sign-in", safe_html.alert(f"It is open to the network. {NEEDS_SIGN_IN}"))
    return GuestRunner(workspace, hosting, LOCAL_OWNER)


def owner_if_admitted() -> str | None:
    """Whose conversations `admit` is about to open. It is for the navigation, which has to be drawn before that."""
    if not (sign_in := _hosting(shared_workspace.workspace()).sign_in):
        return LOCAL_OWNER
    with suppress(NotAdmitted):
        return sign_in.owner(st.user) if st.user.get("is_logged_in") else None
    return None


def is_hosted() -> bool:
    return _hosting(shared_workspace.workspace()).for_others


def account() -> None:
    if _hosting(shared_workspace.workspace()).sign_in:
        safe_html.show(safe_html.hint(f"Signed in as {st.user['email']}"))
        st.button("Sign out", icon=":material/logout:", type="tertiary", on_click=st.logout)
    elif is_hosted():
        safe_html.show(safe_html.hint("There is no sign-in here: everyone on this network sees these chats."))


@cache
def _hosting(workspace: Workspace) -> Hosting:
    return load_hosting(workspace.settings)


def _stop_with(title: str, html: str, button: str = "") -> NoReturn:
    # Hide the navigation, since every page would show this same message.
    st.navigation([st.Page(page, default=page.stem == "chat") for page in PAGES.glob("*.py")], position="hidden")
    with st.container(horizontal_alignment="center"), st.container(width=440):
        st.space(90)
        safe_html.show(f'<div class="gl-stack"><h2>{title}</h2>{html}</div>')
        if button and st.button(button, type="primary", width="stretch"):
            (st.logout if st.user.get("is_logged_in") else st.login)()
    st.stop()
