"""Copy the SQLite store in GLASSLOOP_HOME into the PostgreSQL database at GLASSLOOP_DATABASE_URL."""

import argparse
import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from glassloop.config.errors import ExplainedError, UsageError
from glassloop.config.settings import load_settings
from glassloop.hosting.signin import owner_named
from glassloop.store import open_database
from glassloop.store.conversations import folder_of
from glassloop.store.sqlite import FILE, SQLite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    whose = parser.add_mutually_exclusive_group(required=True)
    whose.add_argument("--owner", metavar="EMAIL", help="the address that the conversations' owner signs in with")
    whose.add_argument("--no-owner", action="store_true", help="for a Glassloop that will have no sign-in")


def run(flags: argparse.Namespace) -> int:
    from glassloop.store.move import move
    from glassloop.user_graphs import format_1_files

    settings = load_settings(flags)
    owner = owner_named(flags.owner)
    if not (owner or flags.no_owner):
        raise UsageError("--owner is empty. Give the address that the person signs in with, or --no-owner.")
    if not settings.database_url:
        raise UsageError("Set GLASSLOOP_DATABASE_URL to the PostgreSQL database that is to take the conversations.")
    if not (settings.home / FILE).is_file():
        raise UsageError(f"There is no {FILE} in {settings.home}. Set GLASSLOOP_HOME to the folder that has it.")
    with closing(SQLite(settings.home)) as source, closing(open_database(settings.home, settings.database_url)) as to:
        format_1_files.move_into(source, settings.home)
        keys = move(source, to, owner)
    try:
        for file, copy in _files(settings.home, owner, keys):
            if not copy.exists():
                copy.parent.mkdir(exist_ok=True)
                Path(shutil.copy2(file, copy.with_name("moving"))).replace(copy)  # so that none is left half done
    except OSError as error:
        raise ExplainedError(
            f"A file was not copied: {error}. Check permissions and space, then run this again."
        ) from error
    print(f"Conversations copied to PostgreSQL: {len(keys)}. {settings.home / FILE} is left as it was.")
    return 0


def _files(home: Path, owner: str, keys: dict[str, str]) -> Iterator[tuple[Path, Path]]:
    """Each file beside the database whose path depends on its owner, with the path that it needs under the new one."""
    for file in list((home / "outbox").glob("*.*")):
        yield file, folder_of(owner, home / "outbox") / file.name
    for file in list((home / "threads").glob("*.*")):
        if file.stem in keys:
            yield file, file.with_stem(keys[file.stem])
