"""Keeps a project's own code from reading `.env`, for a run that must go as it would in CI."""

import os
from pathlib import Path
from typing import Any

from glassloop.config.env_file import NO_ENV_FILE
from glassloop.record.patching import Function, after_import, wrap


def hide_env_file_if_asked() -> None:
    """`load_dotenv`, `dotenv_values` and pydantic-settings all read through the method that this wraps."""
    if os.environ.get(NO_ENV_FILE):
        after_import("dotenv.main", lambda module: wrap(module.DotEnv, "parse", _unless_env_file))


def _unless_env_file(parse: Function) -> Function:
    def wrapper(dotenv: Any) -> Any:
        return iter(()) if Path(dotenv.dotenv_path or "").name in (".env", ".env.local") else parse(dotenv)

    return wrapper
