"""The command that adds a missing package to this Glassloop, however it was installed."""

import json
import os
import shlex
import sys
import tomllib
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

UV_RECEIPT, PIPX_RECEIPT = "uv-receipt.toml", "pipx_metadata.json"  # each tool leaves one in the environment


def install_hint(needed: str) -> str:
    """The end of an error's message. `needed` is one of Glassloop's extras, or else a package."""
    environment, of_extra = Path(sys.prefix), _packages_of_extra(needed)
    packages = of_extra or [needed]
    if (environment / UV_RECEIPT).is_file():
        words = _uv_tool_install(environment / UV_RECEIPT, needed, is_extra=bool(of_extra))
    elif (environment / PIPX_RECEIPT).is_file():
        words = ["pipx", "inject", environment.name, *packages]
    elif find_spec("pip"):
        words = [sys.executable, "-m", "pip", "install", *packages]
    else:
        words = ["uv", "pip", "install", "--python", sys.executable, *packages]
    return f"Run: {' '.join(map(_quoted, words))}"


def _packages_of_extra(extra: str) -> list[str]:
    requirements = (line.partition(";") for line in distribution("glassloop").requires or ())
    return [package for package, _, marker in requirements if marker.replace('"', "'").endswith(f"extra == '{extra}'")]


def _uv_tool_install(receipt: Path, needed: str, is_extra: bool) -> list[str]:
    """uv keeps only what the last command named, so this one repeats the extras and packages that are there."""
    ours, *others = tomllib.loads(receipt.read_text(encoding="utf-8"))["tool"]["requirements"]
    extras = {*ours.get("extras", ())}
    packages = [other["name"] + other.get("specifier", "") for other in others]
    if is_extra:
        extras.add(needed)
    else:
        packages.append(needed)
    name = f"glassloop[{','.join(sorted(extras))}]" if extras else "glassloop"
    editable = ["--editable"] if "editable" in ours else []
    return ["uv", "tool", "install", *editable, name + _source(), *(f"--with={package}" for package in packages)]


def _source() -> str:
    """Where Glassloop came from, as it follows the name in a requirement. Nothing, if that was an index."""
    origin = json.loads(distribution("glassloop").read_text("direct_url.json") or "{}")
    if checkout := origin.get("vcs_info"):
        revision = f"@{checkout['requested_revision']}" if "requested_revision" in checkout else ""
        return f" @ {checkout['vcs']}+{origin['url']}{revision}"
    return f" @ {origin['url']}" if origin else ""


def _quoted(word: str) -> str:
    quoted = shlex.quote(word)
    return f'"{word}"' if os.name == "nt" and quoted != word else quoted  # cmd.exe knows only double quotes
