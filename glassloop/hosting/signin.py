"""Who may come in. Streamlit does the signing in; this checks its settings, and the address that comes back."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from glassloop.config.errors import ExplainedError, UsageError
from glassloop.config.install import install_hint
from glassloop.config.keys import guard
from glassloop.store.conversations import LOCAL_OWNER

SECRETS = Path(".streamlit/secrets.toml")
NEEDED = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
SHORTEST_COOKIE_SECRET = 32

DOMAIN = r"[\w-]+(?:\.[\w-]+)*"
ADDRESS = re.compile(rf"[^@\s<>,;*]+@{DOMAIN}")
DOMAINS = re.compile(rf"(?:\*?@)?((?:\*\.)?{DOMAIN})")


class NotAdmitted(ExplainedError):
    """The person signed in, but may not come in."""


@dataclass(frozen=True)
class SignIn:
    allowed: frozenset[str]  # addresses, domains and *.domains
    assume_verified: bool
    host: str  # the name by which people reach the app

    def owner(self, claims: Mapping[str, Any]) -> str:
        """The person's address, which owns their conversations."""
        if not (address := as_address(str(claims.get("email") or ""))):
            raise NotAdmitted("Your account has no email address. Sign in with one that has.")
        # Some providers let anyone claim any address, and some send the claim as text.
        if str(claims.get("email_verified", self.assume_verified)).lower() != "true":
            raise NotAdmitted(f"Your provider has not verified {address}. Verify it there, then sign in again.")
        labels = address.partition("@")[2].split(".")
        wildcards = (".".join(["*", *labels[start:]]) for start in range(1, len(labels)))
        if self.allowed.isdisjoint([address, ".".join(labels), *wildcards]):
            raise NotAdmitted(
                f"{address} is not on this Glassloop's list. Ask whoever runs it, or use another account."
            )
        return address


def as_address(text: str) -> str:
    """The address in its normal form, which conversations are stored under. Empty if it is not an address."""
    return _lower(text) if text.isprintable() and ADDRESS.fullmatch(text) else ""


def owner_named(typed: str | None) -> str:
    """Whose conversations `--owner` means. Without it, those of whoever uses a Glassloop that has no sign-in."""
    if not (typed := (typed or "").strip()):
        return LOCAL_OWNER
    if not (address := as_address(typed)):
        raise UsageError(
            f"--owner or GLASSLOOP_OWNER is {typed!r}, which is no email address. "
            "Give the one that the person signs in with."
        )
    return address


def read_sign_in(allowed: Sequence[str], assume_verified: bool) -> SignIn:
    entries = frozenset(map(_allowed_entry, allowed))
    if not find_spec("authlib"):
        raise UsageError(f"Sign-in needs a package that is not installed. {install_hint('auth')}")
    auth = _auth_section()
    guard(auth["client_secret"])
    guard(auth["cookie_secret"])
    if len(auth["cookie_secret"]) < SHORTEST_COOKIE_SECRET:
        raise UsageError(
            f"The cookie_secret in {SECRETS} is short enough to guess, and whoever guesses it can be anyone. "
            f"Use {SHORTEST_COOKIE_SECRET} random characters or more, such as from: openssl rand -hex 32"
        )
    if not re.fullmatch(
        r"https?://([\w.-]+|\[[\da-f:]+\])(:\w+|:\{port\})?(/.*)?/oauth2callback", auth["redirect_uri"]
    ):
        raise UsageError(f"Write the redirect_uri in {SECRETS} like https://glassloop.example.edu/oauth2callback.")
    return SignIn(entries, assume_verified, urlsplit(auth["redirect_uri"]).hostname or "")


def _auth_section() -> dict[str, str]:
    try:
        text = SECRETS.read_text(encoding="utf-8")
        if text.startswith("\ufeff"):
            raise ValueError("it starts with a byte order mark, which Streamlit cannot read")
        auth = tomllib.loads(text).get("auth")
    except OSError as error:
        raise UsageError(
            f"--allow turns sign-in on, but {SECRETS.absolute()} cannot be read: {error.strerror}. "
            "Put your OpenID Connect provider there, as docs/hosting.md shows."
        ) from error
    except ValueError as error:
        raise UsageError(f"{SECRETS} is not valid: {error}. Save it as TOML in plain UTF-8.") from error
    auth = auth if isinstance(auth, dict) else {}
    if missing := [name for name in NEEDED if not (isinstance(auth.get(name), str) and auth[name])]:
        raise UsageError(f"Sign-in needs {', '.join(missing)} under [auth] in {SECRETS}. See docs/hosting.md.")
    return auth


def _allowed_entry(text: str) -> str:
    if domains := DOMAINS.fullmatch(text):
        return _lower(domains[1])
    if address := as_address(text):
        return address
    raise UsageError(
        f"--allow or GLASSLOOP_ALLOW has {text!r}, which is no address or domain. Write ada@example.edu, example.edu "
        "or *.example.edu: one to each --allow, or with commas between them in the variable."
    )


def _lower(text: str) -> str:
    """ASCII only: `str.lower` turns the Kelvin sign into k, and so one person's address into another's."""
    return text.encode().lower().decode()
