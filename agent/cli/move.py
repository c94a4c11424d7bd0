"""Copy the SQLite store in GLASSLOOP_HOME into the PostgreSQL database at GLASSLOOP_DATABASE_URL."""

import argparse
import shutil
from contextlib import closing

from ..hosting.signin import as_address
from ..problem import Problem, UsageProblem
from ..settings import load_settings
from ..store import open_database
from ..store.conversations import LOCAL_OWNER, folder_of
from ..store.sqlite import FILE, SQLite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    whose = parser.add_mutually_exclusive_group(required=True)
    whose.add_argument("--owner", metavar="EMAIL", help="the address that the conversations' owner signs in with")
    whose.add_argument("--no-owner", action="store_true", help="for a Glassloop that will have no sign-in")


def run(flags: argparse.Namespace) -> int:
    from ..store.move import move

    settings = load_settings(flags)
    owner = LOCAL_OWNER if flags.no_owner else as_address(flags.owner.strip())
    if not (owner or flags.no_owner):
        raise UsageProblem(f"--owner {flags.owner!r} is no email address. Give the one that the person signs in with.")
    if not settings.database_url:
        raise UsageProblem("Set GLASSLOOP_DATABASE_URL to the PostgreSQL database that is to take the conversations.")
    if not (settings.home / FILE).is_file():
        raise UsageProblem(f"There is no {FILE} in {settings.home}. Set GLASSLOOP_HOME to the folder that has it.")
    with closing(SQLite(settings.home)) as source, closing(open_database(settings.home, settings.database_url)) as to:
        count = move(source, to, owner)
    outbox = settings.home / "outbox"
    try:
        for email in outbox.glob("*.eml") if owner else ():
            folder_of(owner, outbox).mkdir(exist_ok=True)
            shutil.copy2(email, folder_of(owner, outbox))
    except OSError as error:
        raise Problem(f"The outbox was not copied: {error}. Check its permissions, then run this again.") from error
    print(f"Conversations copied to PostgreSQL: {count}. {settings.home / FILE} is left as it was.")
    return 0
