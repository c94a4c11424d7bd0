"""One person's limits. They are counted in the database, so they hold across copies of the app."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from glassloop.config.errors import Busy
from glassloop.log.captions import count
from glassloop.store.conversations import UNLISTED, Store, new_id
from glassloop.store.database import Unlock

from . import HostingRules

MINUTE = 60


@contextmanager
def as_one_turn(store: Store, rules: HostingRules) -> Iterator[None]:
    """For a call to a model or a tool that is made outside a conversation. Raises `Busy` at either limit."""
    with ExitStack() as held:
        if rules.max_runs:
            held.callback(take_seat(store, rules.max_runs))
        if rules.max_turns_per_minute:
            with counted(store, rules.max_turns_per_minute):
                pass
        yield


def take_seat(store: Store, seats: int) -> Unlock:
    """Each running turn holds one of its owner's seats. A seat is a lock, so it is freed if the process dies."""
    for seat in range(seats):
        if release := store.lock(f"{UNLISTED}seat {seat}"):
            return release
    raise Busy(
        f"You already have {count(seats, 'turn')} running, which is the limit here. Wait for one to finish, or stop it."
    )


@contextmanager
def counted(store: Store, per_minute: int) -> Iterator[None]:
    """Counts a turn, unless it fails to start."""
    database, owner, start, now = store.database, store.owner, new_id(), time.time()
    # Written before it is checked, so that two copies cannot both take the last place.
    database.write(
        ("DELETE FROM starts WHERE owner = ? AND at <= ?", (owner, now - MINUTE)),
        ("INSERT INTO starts VALUES (?, ?, ?) ON CONFLICT DO NOTHING", (owner, start, now)),
    )
    try:
        others = database.read("SELECT at FROM starts WHERE owner = ? AND id <> ? ORDER BY at", owner, start)
        if len(others) >= per_minute:
            wait = math.ceil(others[-per_minute][0] + MINUTE - now)
            limit = count(per_minute, "turn")
            raise Busy(f"You have reached the limit here of {limit} a minute. Try again in {wait} s.")
        yield
    except BaseException:
        database.write(("DELETE FROM starts WHERE owner = ? AND id = ?", (owner, start)))
        raise
