"""The file that keeps one MCP server's OAuth tokens. Each secret that passes through it is hidden like any key."""

import hashlib
import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from key_value.aio.stores.base import BaseStore, ManagedEntry
from platformdirs import user_config_path

from glassloop.config import keys

from .config_file import ServerEntry

SECRETS = ("access_token", "refresh_token", "client_secret")


def token_path(name: str, entry: ServerEntry) -> Path:
    """It is outside GLASSLOOP_HOME, so that a backup of the store has no key."""
    folder = os.environ.get("GLASSLOOP_MCP_TOKENS") or user_config_path("glassloop", appauthor=False) / "mcp-tokens"
    return Path(folder).expanduser() / f"{hashlib.sha256(f'{name} {entry.url}'.encode()).hexdigest()[:16]}.json"


class TokenFile(BaseStore):
    """A store for FastMCP's client, with one value in each collection. Its own store of files cannot be moved."""

    def __init__(self, file: Path) -> None:
        super().__init__(stable_api=True)
        self._file, self._guarded = file, dict[str, str]()

    async def _get_managed_entry(self, *, collection: str, key: str) -> ManagedEntry | None:
        self._guard(value := self._read().get(collection, {}))
        return ManagedEntry(value=value) if value else None

    async def _put_managed_entry(self, *, collection: str, key: str, managed_entry: ManagedEntry) -> None:
        self._guard(managed_entry.value)
        self._write(self._read() | {collection: dict(managed_entry.value)})

    async def _delete_managed_entry(self, *, collection: str, key: str) -> bool:
        self._write(self._read() | {collection: {}})
        return True

    def _read(self) -> dict[str, Any]:
        """Each time, since another process may have renewed the tokens. A damaged file only costs a new login."""
        try:
            return dict(json.loads(self._file.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}

    def _write(self, values: Mapping[str, Any]) -> None:
        with tempfile.NamedTemporaryFile("w", dir=self._file.parent, delete=False) as new:  # only its owner can read it
            json.dump(values, new)
        Path(new.name).replace(self._file)

    def _guard(self, value: Mapping[str, Any]) -> None:
        """A renewed token takes the old one's place, or all text would be searched for ever more of them."""
        for name in SECRETS:
            if secret := value.get(name):
                keys.guard(secret)
                if self._guarded.get(name, secret) != secret:
                    keys.unguard(self._guarded[name])
                self._guarded[name] = secret
