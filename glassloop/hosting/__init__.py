"""One Glassloop for many people: who may come in, and what each may do."""

import argparse
import socket
from collections.abc import Mapping
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field

from glassloop.config.errors import UsageError
from glassloop.config.frozen import Frozen
from glassloop.config.settings import Settings, flag_for, listed, read_options

from .signin import SignIn, read_sign_in

LOOPBACK_NAMES = ["localhost", "127.0.0.1", "::1"]
PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")
NEEDS_SIGN_IN = (
    "Anyone who reaches it could read every conversation and spend your key. "
    "Set up sign-in: put an OpenID Connect provider in .streamlit/secrets.toml, and name who may come in with "
    "--allow (docs/hosting.md has the steps). If you trust everyone on the network, pass --trusted-network or set "
    "GLASSLOOP_TRUSTED_NETWORK=1."
)


class HostingRules(Frozen):
    """What the operator, who runs the server, allows. Each field is a flag and a variable. A limit of 0 is none."""

    trusted_network: bool = Field(
        default=False, description="let in everyone who can reach the app, as one shared person"
    )
    assume_verified: bool = Field(
        default=False, description="for a provider that never says whether an address is verified"
    )
    max_runs: int = Field(default=0, ge=0, le=100, description="turns that one person may run at once")
    max_turns_per_minute: int = Field(default=0, ge=0, description="turns that one person may start in a minute")


@dataclass(frozen=True)
class Hosting:
    rules: HostingRules
    sign_in: SignIn | None

    @property
    def for_others(self) -> bool:
        """Whether people other than the one who started the app may use it."""
        return bool(self.sign_in) or self.rules.trusted_network


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("hosting").add_argument
    add("--allow", metavar="WHO", action="append", help="turns sign-in on: ada@example.edu, example.edu, *.example.edu")
    for name, rule in HostingRules.model_fields.items():
        if rule.annotation is bool:
            add(flag_for(name), action="store_true", default=None, help=rule.description)
        else:
            add(flag_for(name), metavar="N", help=f"{rule.description} (default: no limit)")


def load_hosting(settings: Settings) -> Hosting:
    rules, allowed = read_options(HostingRules, settings.flags), listed(settings.flags, "allow")
    return Hosting(rules, read_sign_in(allowed, rules.assume_verified) if allowed else None)


def streamlit_options(settings: Settings) -> dict[str, Any]:
    """Raises `UsageError` if the address would open the app to people who are not to be trusted."""
    hosting, host = load_hosting(settings), settings.flags.host
    if not (hosting.for_others or is_loopback(host)):
        raise UsageError(f"--host {host} opens Glassloop to the network, and it has no sign-in. {NEEDS_SIGN_IN}")
    # Listing the allowed hosts stops DNS rebinding, where another site points its own name at this address.
    options: dict[str, Any] = {"server.address": host, "server.allowedHosts": [*LOOPBACK_NAMES, host]}
    if hosting.for_others:
        options["server.allowedHosts"] = [hosting.sign_in.host] if hosting.sign_in else ["*"]
        options["client.showErrorDetails"] = "none"
    if not is_loopback(host):  # with no name to print, Streamlit would ask a web service for our address
        options["browser.serverAddress"] = hosting.sign_in.host if hosting.sign_in else socket.gethostname()
    return options


def is_loopback(host: str | None) -> bool:
    try:
        return ip_address(host or "").is_loopback
    except ValueError:
        return (host or "").lower() == "localhost"


def is_relayed(headers: Mapping[str, str]) -> bool:
    """Whether a request on loopback seems to come through a proxy, which would let the network reach us."""
    named = {name.lower(): value for name, value in headers.items()}
    host = urlsplit(f"//{named.get('host', 'localhost')}").hostname
    return not is_loopback(host) or any(name.startswith(PROXY_HEADERS) for name in named)
