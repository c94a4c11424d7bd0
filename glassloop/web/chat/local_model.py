"""Downloads and warms the built-in model behind the page, and says how far that is."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from glassloop.config.errors import ExplainedError
from glassloop.config.model_spec import is_local
from glassloop.log.events import Waiting
from glassloop.models import local
from glassloop.web import live, session, signin, text, transcript

from . import actions


@dataclass
class Preparation:
    thread: threading.Thread | None = None
    waiting: Waiting | None = None
    problem: str = ""

    @property
    def running(self) -> bool:
        return bool(self.thread and self.thread.is_alive())


_preparations: dict[str, Preparation] = {}  # by the model's spec
_sizes: dict[local.LocalModel, int] = {}


def chosen() -> local.LocalModel | None:
    spec, is_ours = session.current().connection.model, session.workspace().can(session.current().chosen).configure
    try:
        return local.find(spec) if is_local(spec) and is_ours else None
    except local.LocalModelError:  # sending a message says why
        return None


def title() -> str:
    return f"{model.title}, built in" if (model := chosen()) else session.current().connection.model


def caveat() -> str:
    if not (model := chosen()):
        return ""
    stronger = "" if signin.is_hosted() else " For a stronger one, open Model in the sidebar."
    return text.hint(f"{model.title} runs on this machine, with no key. It is small, and can be wrong.{stronger}")


def warm() -> None:
    if (model := chosen()) and model.ready and session.current().connection.model not in _preparations:
        _prepare()


def download_card(is_turn_running: Callable[[], bool]) -> None:
    if not (model := chosen()) or model.ready:
        return
    preparation = _preparations.get(session.current().connection.model, Preparation())
    turn_is_running, downloading = is_turn_running(), preparation.running
    live.redraw_when(lambda: (is_turn_running(), preparation.running), (turn_is_running, downloading))
    if downloading and not turn_is_running:
        live.look_every(0.5)
        live.region(
            "download", lambda: transcript.progress(preparation.waiting or Waiting(text="Starting the download"))
        )
    elif not turn_is_running:
        try:
            size = _sizes[model] = _sizes.get(model) or local.download_size(model)
            offer = f"{model.title} needs one download of {size / 1e9:.1f} GB. Your first message starts it too."
            text.show(text.alert(preparation.problem or offer, "error" if preparation.problem else "info"))
        except local.LocalModelError as error:
            text.show(text.alert(str(error)))
    with st.container(horizontal=True):
        if not (downloading or turn_is_running):
            st.button("Download the model", icon=":material/download:", type="primary", on_click=_prepare)
        st.button("Play a recorded run", icon=":material/play_arrow:", on_click=actions.play_recording, args=(True,))


def _prepare() -> None:
    from glassloop.models.warm_up import start_local

    setup = session.setup()
    tools = session.toolbox().pick(setup.tools)
    preparation = _preparations[setup.model] = Preparation()

    def work() -> None:
        try:
            start_local(setup.model, setup.system_prompt, tools, lambda wait: setattr(preparation, "waiting", wait))
        except ExplainedError as problem:
            preparation.problem = str(problem)

    preparation.thread = threading.Thread(target=work, name="local model", daemon=True)
    preparation.thread.start()
