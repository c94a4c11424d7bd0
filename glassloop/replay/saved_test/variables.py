"""The variables that a graph gets on this machine, and which of them a CI machine has too."""

import os
import re
from pathlib import Path

from glassloop.config.env_file import read_env_file
from glassloop.config.find_keys import is_key_setting
from glassloop.config.keys import HIDDEN, hide_keys
from glassloop.config.settings import Settings, option
from glassloop.user_graphs.project import read_project

ON_ANY_MACHINE = re.compile(
    r"PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|PYTHON\w+|(DY)?LD_\w+|SSL_CERT_\w+|VIRTUAL_ENV|CONDA_PREFIX"
    r"|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|TE?MP|USERNAME|USERPROFILE|(LOCAL)?APPDATA"
)
STAND_IN = "made-up"


def variables_for(settings: Settings) -> dict[str, str]:
    """Those that CI lacks, as a test may hold them: a key is replaced. The ones from `.env` come first."""
    in_files = _from_env_files(settings)
    exported = {name: value for name, value in os.environ.items() if not ON_ANY_MACHINE.fullmatch(name)}
    found = in_files | {name: value for name, value in exported.items() if name not in in_files}
    return {name: _without_key(name, value) for name, value in found.items() if not name.startswith("GLASSLOOP_")}


def bare_environment(settings: Settings) -> dict[str, str]:
    in_files = _from_env_files(settings)
    return {
        name: value
        for name, value in os.environ.items()
        if ON_ANY_MACHINE.fullmatch(name) and in_files.get(name) != value
    }


def _from_env_files(settings: Settings) -> dict[str, str]:
    found = read_env_file(Path(".env")) if Path(".env").is_file() else {}
    found = {name: os.environ.get(name) or value for name, value in found.items()}
    graph = option(settings.flags, "graph")
    return found | read_project(graph, Path.cwd()).env if graph else found


def _without_key(name: str, value: str) -> str:
    return STAND_IN if is_key_setting(name, value) else hide_keys(value).replace(HIDDEN, STAND_IN)
