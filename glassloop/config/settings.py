"""Settings come from flags, then the environment, then `.env` in the working folder."""

import argparse
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_data_path
from pydantic import BaseModel, ValidationError

from glassloop.agent.middleware import MIDDLEWARE

from .agent_setup import AgentSetup
from .agents import AGENTS, check_agent
from .env_file import read_env_file
from .errors import UsageError
from .keys import guard_environment
from .limits import Limits
from .model_spec import DEFAULT_OPENAI, ModelAddress, split

Options = TypeVar("Options", bound=BaseModel)


@dataclass(frozen=True)
class Settings:
    setup: AgentSetup  # without its tools, which are known only once `tool_sources` are loaded
    tool_sources: tuple[str, ...]
    server: ModelAddress
    limits: Limits
    home: Path
    database_url: str = field(repr=False)
    flags: argparse.Namespace  # for the parts that read options of their own


def add_options(parser: argparse.ArgumentParser) -> None:
    """The options of the commands that run an agent."""
    add = parser.add_argument_group("the agent").add_argument
    add("--agent", metavar="NAME", help=f"{', '.join(AGENTS)} (default: scratch)")
    add("--model", metavar="SPEC", help="local, local:PATH.gguf, local:REPO/FILE.gguf or provider:name")
    add("--system-prompt", metavar="TEXT")
    add("--tools", metavar="X", action="append", help="a built-in tool or a Python file; replaces the default set")
    add(
        "--middleware",
        metavar="NAME",
        action="append",
        help=f"{', '.join(MIDDLEWARE)}; all but approval need create_agent",
    )
    add("--needs-approval", metavar="TOOL", action="append", help="for approval (default: tools with side effects)")
    add("--summarize-at", metavar="TOKENS", help="for summarization (default: 2000)")
    add = parser.add_argument_group("limits").add_argument
    for name, limit in Limits.model_fields.items():
        add(flag_for(name), metavar="N", help=f"{limit.description} (default: {limit.default})")


def load_settings(flags: argparse.Namespace) -> Settings:
    if Path(".env").is_file():
        os.environ.update({k: v for k, v in read_env_file(Path(".env")).items() if not os.environ.get(k)})
    guard_environment()
    server = ModelAddress(os.environ.get("OPENAI_BASE_URL", "").strip(), os.environ.get("OPENAI_API_KEY", "").strip())

    chosen = {"model": DEFAULT_OPENAI if server.key else "local"}
    chosen |= _given(flags, ["agent", "model", "system_prompt", "summarize_at"])
    lists = {name: values for name in ("middleware", "needs_approval") if (values := listed(flags, name))}
    setup, limits = _validated(AgentSetup, chosen | lists), read_options(Limits, flags)
    split(setup.model)
    check_agent(setup)
    if setup.needs_approval and "approval" not in setup.middleware:
        raise UsageError("--needs-approval does nothing alone. Add --middleware approval.")
    home = Path(option(flags, "home") or user_data_path("glassloop", appauthor=False)).expanduser().absolute()
    return Settings(setup, listed(flags, "tools"), server, limits, home, option(flags, "database_url") or "", flags)


def option(flags: argparse.Namespace, name: str) -> Any:
    """The flag if it was given, else its variable, else None."""
    given = getattr(flags, name, None)
    return given if given is not None else os.environ.get(_variable(name), "").strip() or None


def listed(flags: argparse.Namespace, name: str) -> tuple[str, ...]:
    """A repeatable flag, or its variable with commas between the values."""
    given = option(flags, name) or []
    values = [value.strip() for value in given.split(",")] if isinstance(given, str) else given
    return tuple(dict.fromkeys(filter(None, values)))


def read_options(kind: type[Options], flags: argparse.Namespace) -> Options:
    """Fills in a class whose every field is a flag and a variable."""
    return _validated(kind, _given(flags, kind.model_fields))


def _given(flags: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := option(flags, name)) is not None}


def _validated(kind: type[Options], values: Mapping[str, Any]) -> Options:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        name, reason = str(error.errors()[0]["loc"][0]), error.errors()[0]["msg"]
        raise UsageError(f"{flag_for(name)} or {_variable(name)} is wrong. {reason}.") from error


def flag_for(name: str) -> str:
    return "--" + name.replace("_", "-")


def _variable(name: str) -> str:
    return f"GLASSLOOP_{name.upper()}"
