"""The three files of a saved test: the recording, a pytest file, and the module that all such tests share."""

import hashlib
import io
import itertools
import json
import re
import unicodedata
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from glassloop.config.errors import UsageError
from glassloop.config.settings import Settings, option
from glassloop.replay.export import Export
from glassloop.replay.recorded_turn import ALL_TOOLS

from .recording import as_recording
from .seen_tools import seen_tools
from .variables import variables_for

SHARED = Path(__file__).with_name("glassloop_replay.py")
PYTEST = """\
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent))
from glassloop_replay import replay


def test_{name}():
    replay({arguments})
"""
# All that may stand between the brackets of a test that nobody has edited.
OUR_ARGUMENTS = (
    r'\s*Path\(__file__\)\.with_name\("[^"]+"\)'
    r'(,\s*(graph|tools|mcp|run_tools|env)=("[^"]*"|\[[^]]*\]|\{[^}]*\}))*,?\s*'
)
LONGEST_ARGUMENTS = 76  # characters that fit on the call's line, for a formatter at 88 columns
DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")  # Windows allows no file of these names


@dataclass(frozen=True)
class SavedTest:
    name: str
    recording: str
    options: dict[str, Any]  # for `glassloop_replay.replay`

    def files(self) -> dict[str, str]:
        """By name. They lie side by side."""
        given = [f'Path(__file__).with_name("{self.name}.json")']
        given += [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.options.items()]
        arguments = ", ".join(given)
        if len(arguments) > LONGEST_ARGUMENTS:
            arguments = "".join(f"\n        {each}," for each in given) + "\n    "
        return {
            f"test_{self.name}.py": PYTEST.format(name=self.name, arguments=arguments),
            f"{self.name}.json": self.recording,
            SHARED.name: SHARED.read_text(encoding="utf-8"),
        }

    def zipped(self) -> bytes:
        """Its name ends in a hash, since nobody can tell which names are taken where it will be unpacked."""
        mark = hashlib.sha256(self.recording.encode()).hexdigest()[:6]
        with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in replace(self, name=f"{self.name}_{mark}").files().items():
                archive.writestr(name, text)
        return data.getvalue()

    def write(self, folder: Path) -> list[Path]:
        """Gives the files, the pytest file first. It gets a number if another test has its name."""
        try:
            files = replace(self, name=self._free_name(folder)).files()
            folder.mkdir(parents=True, exist_ok=True)
            for name, text in files.items():
                (folder / name).write_bytes(text.encode())
        except OSError as error:
            raise UsageError(f"{folder} cannot be written: {error.strerror}. Give another folder.") from error
        return [folder / name for name in files]

    def _free_name(self, folder: Path) -> str:
        """The same conversation keeps its name, so that it can be saved again with other options."""
        for name in itertools.chain([self.name], (f"{self.name}_{number}" for number in itertools.count(2))):
            test, recording = folder / f"test_{name}.py", folder / f"{name}.json"
            if not (test.exists() or recording.exists()):
                break
            if _text_of(recording) == self.recording:
                if test.exists() and not _is_unedited(_text_of(test), name):
                    raise UsageError(f"{test} is there already, and was edited. Remove it, or give another folder.")
                break
        return name


def saved_test_of(
    export: Export, settings: Settings, run_tools: Sequence[str] = (), variables: Sequence[str] = ()
) -> SavedTest:
    """The test runs the tools in `run_tools`, or "all", and holds today's values of the `variables`."""
    options = _where_the_code_is(export, settings)
    if chosen := _checked_tools(export, run_tools):
        options["run_tools"] = chosen
    if variables:
        known = variables_for(settings)
        if unknown := [name for name in variables if name not in known]:
            raise UsageError(f"--env: {unknown[0]} is not set, in .env or in the environment. Give only its name.")
        options["env"] = {name: known[name] for name in sorted(variables)}
    return SavedTest(name_for(export.title), as_recording(export), options)


def save_test(export: Export, settings: Settings, folder: Path) -> Path:
    """Writes a test that runs no tool, and gives its pytest file."""
    return saved_test_of(export, settings).write(folder)[0]


def name_for(title: str) -> str:
    """The title's first words, in any script, as a name for a file and for a function."""
    letters = unicodedata.normalize("NFKC", title).lower()
    words = "".join(letter if f"_{letter}".isidentifier() else " " for letter in letters).split()
    name = "_".join(words[:8])[:48].strip("_") or "conversation"
    return f"{name}_chat" if DEVICES.fullmatch(name) else name


def _checked_tools(export: Export, names: Sequence[str]) -> list[str]:
    """Names even all of them, so that a tool which a later recording adds does not run unasked."""
    called = [tool.name for tool in seen_tools(export.turns)]
    if unknown := [name for name in names if name not in (*called, ALL_TOOLS)]:
        cure = f"Give all, or one of: {', '.join(called)}." if called else "It ran no tool."
        raise UsageError(f"--run-tools: this conversation never ran {unknown[0]}. {cure}")
    return [name for name in called if name in names or ALL_TOOLS in names]


def _where_the_code_is(export: Export, settings: Settings) -> dict[str, Any]:
    flags, options = settings.flags, dict[str, Any]()
    if any(turn.setup.graph for turn in export.turns):
        if (graph := option(flags, "graph") or ".").lower().startswith(("http://", "https://")):
            raise UsageError("A graph on an Agent Server cannot be replayed. Start Glassloop with its source.")
        options["graph"] = _portable(graph)
    if not all(turn.setup.graph for turn in export.turns):
        if settings.tool_sources:
            options["tools"] = list(map(_portable, settings.tool_sources))
        if mcp := option(flags, "mcp"):
            options["mcp"] = _portable(mcp)
    return options


def _portable(given: str) -> str:
    path = Path(given).expanduser()
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()


def _text_of(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""


def _is_unedited(test: str, name: str) -> bool:
    before, after = map(re.escape, PYTEST.format(name=name, arguments="\0").split("\0"))
    return bool(re.fullmatch(before + OUR_ARGUMENTS + after, test))
