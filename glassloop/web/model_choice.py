"""The model in force, and its server. Both are saved. A typed key is held in memory, for that one server."""

from dataclasses import replace
from urllib.parse import urlsplit

from glassloop.config.keys import hide_keys
from glassloop.config.model_spec import PROVIDERS, ModelAddress, address_in_environment, split

from .preferences import Preferences, SavedPreferences

_typed: dict[tuple[str, str, str], ModelAddress] = {}  # by owner, provider and URL


class ModelChoice:
    def __init__(self, owner: str, saved: SavedPreferences, chosen: Preferences) -> None:
        self._owner, self._saved = owner, saved
        self.spec, self._url, self._key_was_typed = chosen.model, chosen.base_url, chosen.key_was_typed
        self.provider = self.spec.partition(":")[0]

    @property
    def url(self) -> str:
        """As it may be shown and saved."""
        return self._url or _shown(_in_environment(self.provider).url)

    @property
    def address(self) -> ModelAddress | None:
        """None if the provider's own variables decide."""
        return self.address_for(self.provider, self._url) if self._url or self._key_was_typed else None

    @property
    def lacks_key(self) -> bool:
        """Its key was typed before a restart."""
        is_held = (self._owner, self.provider, self._url) in _typed
        return self._key_was_typed and not is_held and not self.address_for(self.provider, self._url).key

    def address_for(self, provider: str, url: str, key: str = "") -> ModelAddress:
        """With no key given, it has the one that was typed for this very URL, or that the environment has for it."""
        given, usual = ModelAddress(url, key, provider), _in_environment(provider)
        if key or url != _shown(url):
            return given
        return _typed.get((self._owner, provider, url)) or (usual if url == _shown(usual.url) else given)

    def use(self, spec: str, address: ModelAddress) -> None:
        provider, url = split(spec)[0], _shown(address.url)
        is_usual = address == _in_environment(provider)
        has_secret = not is_usual and bool(address.key or url != address.url)
        if has_secret:
            _typed[self._owner, provider, url] = address
        self._saved.save(model=spec, base_url="" if is_usual else url, key_was_typed=has_secret)


def _in_environment(provider: str) -> ModelAddress:
    if provider not in PROVIDERS:
        return ModelAddress(provider=provider)
    address = address_in_environment(provider)
    return replace(address, url=address.url.rstrip("/") or PROVIDERS[provider].url)


def _shown(url: str) -> str:
    """Without the parts that may hold a secret."""
    parts = urlsplit(url)
    return hide_keys(parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl())
