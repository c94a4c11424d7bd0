"""The Runs page: many turns as a table, a map of their graph, and charts."""

from contextlib import suppress
from functools import lru_cache

from glassloop.config.errors import ExplainedError
from glassloop.store.conversations import Store
from glassloop.store.listing import Filter, listed
from glassloop.store.muted_findings import muted_kinds
from glassloop.web import live, session, signin


def are_in_use() -> bool:
    """The page stays out of the navigation until there is a user's graph or a watched run."""
    with suppress(ExplainedError):  # the page that is open reports it
        owner = signin.owner_if_admitted()
        return has_users_graph() or (owner is not None and _is_needed(Store(session.workspace().database, owner)))
    return False


def has_users_graph() -> bool:
    with suppress(ExplainedError):
        return session.has_graphs()
    return False


def appear_with_the_first() -> None:
    """Draws the navigation again when this person's first watched run arrives."""
    store, writes = session.runner().store, live.writes()
    in_use = lru_cache(maxsize=1)(lambda _writes: _is_needed(store))
    live.redraw_when(lambda: in_use(writes()), False)


def _is_needed(store: Store) -> bool:
    """For a watched run, or for a muted kind of finding, since this is where it is unmuted."""
    return bool(listed(store, Filter(origins=("watched",)), 1) or muted_kinds(store))
