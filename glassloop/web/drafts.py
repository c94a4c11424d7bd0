"""What has been typed into a form. It is kept for the browser tab, under the name of the thing that it edits.

So it is there again when the user comes back to that thing, and is never shown under another. `st.form` could not do
this, as it tells the server nothing until it is submitted.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from glassloop.config.errors import ExplainedError

from . import safe_html
from .widgets import bound, bound_choice


@dataclass
class Draft:
    """One form's fields, by name. A field has its original value until the user changes it."""

    key: str
    problem: str = ""  # why it was last refused
    originals: dict[str, Any] = field(default_factory=dict, repr=False)
    _typed: dict[str, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, *subject: object) -> Self:
        """The draft for a subject, such as ("fork", conversation, step)."""
        key = hashlib.sha256(ascii(subject).encode()).hexdigest()[:12]
        draft: Self = st.session_state.setdefault("drafts", {}).setdefault(key, cls(key))
        return draft

    def __getitem__(self, name: str) -> Any:
        return self._typed[name] if name in self._typed else self.originals[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._typed[name] = value

    def get(self, name: str, otherwise: Any = "") -> Any:
        """For a field that the form may not have."""
        return (self.originals | self._typed).get(name, otherwise)

    def field(self, name: str, original: Any = "", disabled: bool = False) -> dict[str, Any]:
        """The keywords for a text field or a checkbox."""
        self.originals[name] = original
        return bound(f"{self.key}-{name}", self[name], partial(self.__setitem__, name), disabled=disabled)

    def choice(self, name: str, options: Sequence[Any], original: Any) -> dict[str, Any]:
        """The keywords for a select box or radio buttons."""
        self.originals[name] = original
        return bound_choice(f"{self.key}-{name}", options, self[name], partial(self.__setitem__, name))

    def form(self, **layout: Any) -> DeltaGenerator:
        """A container for the fields. Enter in one of them presses its primary button: see `static/bridge.js`."""
        return st.container(key=f"draft-{self.key}", gap="xsmall", **layout)

    def reset(self) -> None:
        self._typed, self.problem = {}, ""

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Keeps the reason for a refusal, for `show_problem`."""
        self.problem = ""
        try:
            yield
        except ExplainedError as problem:
            self.problem = str(problem)

    def show_problem(self) -> None:
        safe_html.show(safe_html.alert(self.problem) if self.problem else "")
