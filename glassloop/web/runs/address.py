"""The Runs page's address. It holds the filter, the order and the page, so a link, a reload and Back find one view."""

from dataclasses import dataclass

import streamlit as st

from glassloop.config.errors import UsageError
from glassloop.config.parse_time import moment
from glassloop.store.run_filter import RunFilter, labels_among
from glassloop.web import session

# The parameters that each filter runs by the label of the same name.
FIELDS = ["project", "graph", "outcome", "node", "edge", "tool", "finding", "failure", "mark"]
FIELDS += ["thread", "user", "tag", "metadata"]
FILTERS = ("evaluation", "words", "since", "before", *FIELDS)
REMEMBERED = "runs-address"


@dataclass(frozen=True)
class Address:
    values: dict[str, str]

    def __getitem__(self, name: str) -> str:
        return self.values.get(name, "")

    @property
    def filters(self) -> dict[str, str]:
        return {name: self[name] for name in FILTERS if self[name]}

    @property
    def page(self) -> int:
        """From 0."""
        return max(1, int(self["page"])) - 1 if self["page"].isdecimal() and len(self["page"]) < 8 else 0

    def run_filter(self) -> RunFilter:
        """Raises `UsageError` if the address has an invalid time or an unknown kind."""
        try:
            since, before = (moment(self[name]) if self[name] else 0 for name in ("since", "before"))
        except ValueError as error:
            raise UsageError(f"The time {error}. Remove that filter.") from error
        wanted = RunFilter(*labels_among(self["words"]), since, before, self["evaluation"])
        for name in FIELDS:
            wanted = wanted.having(name, self[name])
        return wanted


def read() -> Address:
    """Streamlit clears the address between pages, so the tab remembers it too."""
    if not (st.query_params or session.went_back()) and (remembered := st.session_state.get(REMEMBERED)):
        st.query_params.from_dict(remembered)
    st.session_state[REMEMBERED] = values = {name: value.replace("\0", "") for name, value in st.query_params.items()}
    return Address(values)


def change(**changes: str) -> None:
    """An empty value takes that name out. Any change goes back to the first page, unless it names one."""
    values = st.session_state.get(REMEMBERED, {}) | {"page": ""} | changes
    st.session_state[REMEMBERED] = {name: value for name, value in values.items() if value}
    st.query_params.from_dict(st.session_state[REMEMBERED])
