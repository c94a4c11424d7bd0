"""How the command and the server report an error, and end their process."""

import os
import sys
from typing import NoReturn

from glassloop.config.errors import ExplainedError, UsageError
from glassloop.config.keys import hide_keys
from glassloop.store.sqlite import close_all


def complain(problem: ExplainedError) -> int:
    """Prints the problem, and gives the exit status for it."""
    print(f"glassloop: {hide_keys(str(problem))}", file=sys.stderr, flush=True)
    return 2 if isinstance(problem, UsageError) else 1


def leave(status: int) -> NoReturn:
    """Exits at once. `sys.exit` would wait for a stopped turn's threads, and they may be waiting for a silent model."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
        close_all()
    finally:
        os._exit(status)
