"""What a person has chosen on the page, and how that ranks against flags and variables.

The newer instruction wins. A choice is saved with a note of what the flag or variable for that setting said at the
time. It holds until a flag is given at a later start, or the variable changes. Commands never read these choices.
"""

import json
import secrets
from contextlib import suppress
from typing import Any

from pydantic import Field, field_validator

from glassloop.agent.middleware import MIDDLEWARE
from glassloop.config.agents import AGENTS
from glassloop.config.frozen import Frozen
from glassloop.config.keys import hide_keys
from glassloop.config.settings import Settings, option
from glassloop.record.turn_commands import Pace
from glassloop.store.conversations import Store
from glassloop.store.preferences import read_preferences, write_preferences


class Preferences(Frozen):
    agent: str
    switched_in: str = ""  # the conversation that was open when the agent was chosen, and so opens with it
    model: str
    base_url: str = ""  # empty: the one in the environment, or else the provider's own
    key_was_typed: bool = False  # so the page asks for it again after a restart
    system_prompt: str
    tools_off: tuple[str, ...] = ()
    middleware: tuple[str, ...]
    # By tool. Only changes are kept, so that a tool with side effects that is added later is asked about too.
    needs_approval: dict[str, bool] = Field(default_factory=dict)
    summarize_at: int = Field(gt=0)
    pace: Pace = Field(default_factory=Pace)
    # The Compare page: its implementations, and what is changed on its second side.
    compare_agents: tuple[str, ...] = ("scratch", "create_agent")
    compare_middleware: tuple[str, ...] = ()
    compare_prompt: str | None = None
    compare_model: str = ""

    @field_validator("agent")
    @classmethod
    def _known_agent(cls, name: str) -> str:
        if name not in AGENTS:
            raise ValueError(f"there is no agent {name!r}")
        return name

    @field_validator("middleware", "compare_middleware")
    @classmethod
    def _in_running_order(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in MIDDLEWARE if name in names)


# The option that sets each preference at the start, for those that have one.
SET_BY = {name: name for name in ("agent", "model", "system_prompt", "middleware", "needs_approval", "summarize_at")}
SET_BY |= {"base_url": "model", "key_was_typed": "model"}

_THIS_START = secrets.token_hex(8)


class SavedPreferences:
    """Reads the store at every call, so that all of a person's tabs agree."""

    def __init__(self, store: Store, settings: Settings, hosted: bool) -> None:
        self._store, self._settings, self._hosted = store, settings, hosted
        started = settings.setup.model_dump(include=set(SET_BY) - {"needs_approval"})
        self.at_start = Preferences(**started)

    def in_force(self) -> Preferences:
        choices, outranked = self._read()
        if "middleware" in outranked:  # an option adds to the saved middleware, so that it never turns approval off
            choices["middleware"] = (*outranked["middleware"], *self.at_start.middleware)
        return self._with(choices)

    def displaced(self) -> dict[str, Any]:
        """The saved choices that are not in force, because a flag or a variable is newer."""
        now, outranked = self.in_force(), self._read()[1]
        return {name: value for name, value in outranked.items() if value != getattr(now, name)}

    def save(self, **choices: Any) -> None:
        values = self._with(choices).model_dump(mode="json", include=set(choices))
        rows = {name: json.dumps({"value": value, "option": self._option_for(name)}) for name, value in values.items()}
        write_preferences(self._store, {name: hide_keys(row) for name, row in rows.items()})

    def _read(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The saved choices that hold, and those that an option outranks."""
        holding: dict[str, Any] = {}
        outranked: dict[str, Any] = {}
        for name, text in read_preferences(self._store).items():
            with suppress(ValueError, AttributeError):  # saved by another version, for something that this one lacks
                row = json.loads(text)
                value = getattr(self._with({name: row["value"]}), name)
                (holding if self._option_for(name) in (None, row["option"]) else outranked)[name] = value
        return holding, outranked

    def _option_for(self, name: str) -> Any:
        """What the flag or variable for a preference says, or None. A flag counts as new at every start.

        A hosted server's flags do not, or each restart would undo the choices of all its users.
        """
        if name not in SET_BY:
            return None
        if getattr(self._settings.flags, SET_BY[name], None) is not None and not self._hosted:
            return _THIS_START
        return option(self._settings.flags, SET_BY[name])

    def _with(self, choices: dict[str, Any]) -> Preferences:
        return Preferences.model_validate(dict(self.at_start) | choices)
