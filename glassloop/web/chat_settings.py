"""Settings that one chat has in place of the person's own: a lesson's, or those that it last ran with.

Approval is never among them. It belongs to the person, and only its own switch changes it.
"""

from collections.abc import Collection
from contextlib import suppress
from typing import Self

from glassloop.agent.middleware import MIDDLEWARE
from glassloop.config.agents import AGENTS, APPROVAL, TAKES_MIDDLEWARE
from glassloop.config.frozen import Frozen
from glassloop.config.keys import hide_keys
from glassloop.store.conversations import Store
from glassloop.store.preferences import read_chat_settings, write_chat_settings


class ChatSettings(Frozen):
    agent: str
    middleware: tuple[str, ...] | None = None  # None: the person's
    system_prompt: str | None = None

    @classmethod
    def of(cls, agent: str, middleware: Collection[str], system_prompt: str | None = None) -> Self:
        names = without_approval(middleware) if agent == TAKES_MIDDLEWARE else None
        return cls(agent=agent, middleware=names, system_prompt=system_prompt)

    def middleware_over(self, persons: tuple[str, ...]) -> tuple[str, ...]:
        """The middleware that is on in this chat, for a person who has this on."""
        if self.middleware is None:
            return persons
        return tuple(name for name in MIDDLEWARE if name in (persons if name == APPROVAL else self.middleware))


def without_approval(middleware: Collection[str]) -> tuple[str, ...]:
    return tuple(name for name in MIDDLEWARE if name in middleware and name != APPROVAL)


def load(store: Store, chat: str) -> ChatSettings | None:
    if saved := read_chat_settings(store, chat):
        with suppress(ValueError):  # saved by another version
            settings = ChatSettings.model_validate_json(saved)
            return settings if settings.agent in AGENTS else None
    return None


def save(store: Store, chat: str, settings: ChatSettings | None) -> None:
    write_chat_settings(store, chat, hide_keys(settings.model_dump_json()) if settings else "")
