"""Reads the file of MCP servers that Claude Desktop, Claude Code, Cursor and VS Code keep."""

import os
import re
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import jsonc
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, field_validator

from glassloop.config import keys
from glassloop.config.env_file import read_env_file
from glassloop.config.errors import UsageError
from glassloop.config.json_file import read_json_object

# ${NAME}, ${env:NAME} or ${NAME:-default}
VARIABLE = re.compile(r"\$\{(?:env:)?([^}:]+(?::(?!-)[^}]*)?)(?::-([^}]*))?\}")
EXAMPLE = '{"mcpServers": {"NAME": {"command": "...", "args": ["..."]}}}'


class AsWritten(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, hide_input_in_errors=True)


class RegisteredApp(AsWritten):
    """For a server at which a client cannot register itself for OAuth."""

    client_id: str = Field(default="", validation_alias=AliasChoices("clientId", "CLIENT_ID"))
    client_secret: str = Field(default="", validation_alias=AliasChoices("clientSecret", "CLIENT_SECRET"), repr=False)
    callback_port: int = Field(default=0, validation_alias="callbackPort", ge=0, le=65535)
    issuer: str = ""  # the only authorization server that may get the secret


class ServerEntry(AsWritten):
    """One server."""

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = Field({}, repr=False)
    env_file: str = Field("", alias="envFile")
    cwd: str = ""
    url: str = Field("", validation_alias=AliasChoices("url", "serverUrl", "httpUrl"), repr=False)
    headers: dict[str, str] = Field({}, repr=False)
    type: str = Field("", validation_alias=AliasChoices("type", "transport"))
    oauth: RegisteredApp = Field(RegisteredApp(), validation_alias=AliasChoices("oauth", "auth"))

    @field_validator("oauth", mode="before")
    @classmethod
    def _only_an_object(cls, written: object) -> object:
        """Other programs also take a switch here, such as `"auth": "oauth"`."""
        return written if isinstance(written, dict) else {}

    @property
    def can_log_in(self) -> bool:
        has_credentials = "authorization" in map(str.lower, self.headers) or urlsplit(self.url).username
        return bool(self.url) and not has_credentials


def servers_in(file: Path) -> dict[str, Any]:
    """The entries that are switched on, as written. `entry_of` reads each, so that a bad one spoils no other."""
    settings = read_json_object(file, jsonc.loads)  # editors allow comments and trailing commas
    servers = settings.get("mcpServers", settings.get("servers"))
    if not isinstance(servers, dict):
        raise UsageError(f'{file} has no "mcpServers" object. Write it like {EXAMPLE}.')
    return {name: entry for name, entry in servers.items() if not (isinstance(entry, dict) and entry.get("disabled"))}


def entry_of(written: Any) -> ServerEntry:
    if not isinstance(written, dict):
        raise UsageError('Its entry must be an object with a "command" or a "url".')
    try:
        entry = ServerEntry.model_validate(_expanded(written))
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f'"{".".join(map(str, first["loc"]))}" is wrong. {first["msg"]}.') from error
    if bool(entry.command) == bool(entry.url):
        raise UsageError('Give it either a "command" or a "url".')
    if entry.url and not entry.url.lower().startswith(("http://", "https://")):
        raise UsageError('Start its "url" with http:// or https://.')
    for name, value in entry.headers.items():
        if not (value.isascii() and value.isprintable()):
            raise UsageError(f"Its header {name!r} has a character that no header may have. Type it again.")
    if entry.env_file:
        entry.env = read_env_file(Path(entry.env_file).expanduser()) | entry.env
    _guard_keys(entry)
    return entry


def _expanded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _expanded(item) for name, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_expanded(item) for item in value]
    if isinstance(value, bool):
        return str(value).lower()
    return VARIABLE.sub(_variable, value) if isinstance(value, str) else value


def _variable(match: re.Match[str]) -> str:
    name, default = match.groups()
    known = {"workspaceFolder": str(Path.cwd()), "workspaceFolderBasename": Path.cwd().name}
    known |= {"userHome": str(Path.home()), "/": os.sep, "pathSeparator": os.sep}
    if (value := os.environ.get(name) or known.get(name, default)) is not None:
        return value
    if name.startswith("input:"):
        raise UsageError(f"{match[0]} is a prompt of VS Code's. Use ${{NAME}}, and set NAME in .env.")
    raise UsageError(f"It needs {name}, which is not set. Set it in the environment or in .env.")


def _guard_keys(entry: ServerEntry) -> None:
    url = urlsplit(entry.url)
    flags = [(name, value) for name, _, value in (arg.partition("=") for arg in entry.args)]
    named = [*entry.env.items(), *parse_qsl(url.query), *flags, *pairwise(entry.args)]
    secrets = [value for name, value in named if keys.NAME_OF_A_KEY.search(name)]
    secrets += [v.rpartition(" ")[2] for k, v in entry.headers.items() if re.search("auth|key|token|cookie", k, re.I)]
    for secret in [*secrets, url.password or "", entry.oauth.client_secret]:
        keys.guard(secret)
