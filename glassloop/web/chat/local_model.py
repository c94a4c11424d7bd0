"""Downloads and warms the built-in model behind the page, and says how far that is."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import streamlit as st

from glassloop.config.errors import ExplainedError
from glassloop.log.events import Waiting
from glassloop.models import local
from glassloop.web import live, safe_html, session, signin, transcript
from glassloop.web.chosen_local_model import chosen_local_model

from . import actions


@dataclass
class Preparation:
    thread: threading.Thread | None = None
    waiting: Waiting | None = None
    problem: str = ""
    larger: local.LocalModel | None = None  # what can be had in place of a file that was refused

    @property
    def running(self) -> bool:
        return bool(self.thread and self.thread.is_alive())


_preparations: dict[local.LocalModel, Preparation] = {}
_sizes: dict[local.LocalModel, int] = {}


def title() -> str:
    return f"{model.title}, built in" if (model := chosen_local_model()) else session.current().chosen.model


def caveat() -> str:
    model = chosen_local_model()
    if not model or not (model.ready or signin.is_hosted()):  # the first screen says it instead
        return ""
    stronger = "" if signin.is_hosted() else " For a stronger one, open Model in the sidebar."
    return safe_html.hint(f"{model.title} runs on this machine, with no key. It is small, and can be wrong.{stronger}")


def warm() -> None:
    if (model := chosen_local_model()) and model.ready and model not in _preparations:
        _prepare(session.current().chosen.model)


def is_missing() -> bool:
    return bool((model := chosen_local_model()) and not model.ready)


def download_card(is_turn_running: Callable[[], bool]) -> None:
    if is_missing():
        live.redraw_when(is_turn_running, turn_is_running := is_turn_running())
        if not turn_is_running:  # a running turn shows the download itself
            download_offer()
        st.button("Play a recorded run", icon=":material/play_arrow:", on_click=actions.play_recording, args=(True,))


def download_offer() -> None:
    model = local.find(spec := session.current().chosen.model)
    try:
        size = _sizes[model] = _sizes.get(model) or local.download_size(model)
    except local.LocalModelError as error:
        safe_html.show(safe_html.alert(str(error)))
        return
    offer = f"{model.title} needs one download of {_gigabytes(size)}. Your first message starts it too."
    _offer(spec, safe_html.hint(offer), "Download", "primary")


def upgrade_offer() -> bool:
    """Shown to someone who has only the earlier default. They can chat with that while the new one downloads."""
    better = local.upgrade_for(session.current().chosen.model)
    if not (better and chosen_local_model()) or signin.is_hosted():
        return False
    offer = safe_html.hint(f"{better.model.title} is better with tools, and slower. {better.facts}.")
    _offer(better.spec, offer, f"Get {better.model.title}", "secondary")
    return True


def _offer(spec: str, html: str, label: str, kind: Literal["primary", "secondary"]) -> None:
    """An offer and its button, or the download's progress."""
    model = local.find(spec)
    preparation = _preparations.get(model, Preparation())
    if preparation.running:
        live.look_every(0.5)
        live.redraw_when(lambda: preparation.running and not model.ready, True)
        starting = Waiting(text="Starting the download")
        live.region("download", lambda: transcript.progress(preparation.waiting or starting))
        return
    if larger := preparation.larger:
        label = f"Download {_gigabytes(larger.size)}"
        html = safe_html.alert(
            f"Hugging Face refused the ready file of {model.title}. Its publisher's weights can be downloaded instead, "
            f"and converted here in a minute or two. They are {_gigabytes(larger.size)}.",
            "wait",
        )
    safe_html.show(safe_html.alert(preparation.problem) if preparation.problem else html)
    st.button(label, icon=":material/download:", type=kind, on_click=_prepare, args=(spec, larger))


def _prepare(spec: str, agreed: local.LocalModel | None = None) -> None:
    """Downloads no more than was offered: the model's own file, or the larger download that was agreed to."""
    from glassloop.models.warm_up import start_local

    model, setup = local.find(spec), session.setup()
    if model in _preparations and _preparations[model].running:
        return
    tools = session.toolbox().pick(setup.tools)
    preparation = _preparations[model] = Preparation(larger=agreed)

    def work() -> None:
        try:
            if (source := local.source_of(model)) in (model, agreed):
                start_local(spec, setup.system_prompt, tools, lambda wait: setattr(preparation, "waiting", wait))
            else:
                preparation.larger = source
        except (ExplainedError, local.LocalModelError) as problem:
            preparation.problem = str(problem)

    preparation.thread = threading.Thread(target=work, name="local model", daemon=True)
    preparation.thread.start()


def _gigabytes(size: int | None) -> str:
    return f"{(size or 0) / 1e9:.1f} GB"
