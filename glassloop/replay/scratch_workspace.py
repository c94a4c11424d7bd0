"""The workspace in which the command replays. It is quick to import, so that the graph's process can start first."""

import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from glassloop.config.settings import Settings
from glassloop.workspace import Workspace

# The recording has already been held to the limits of its day.
UNLIMITED = dict.fromkeys(("max_model_calls", "max_message_chars", "max_result_chars"), sys.maxsize)


class ScratchWorkspace(Workspace):
    """Has a database of its own, which goes when it is closed or Python ends."""

    def __init__(self, settings: Settings, goes_live: bool) -> None:
        self.opened = time.time()
        self._folder = TemporaryDirectory(prefix="glassloop-replay-", ignore_cleanup_errors=True)
        limits = settings.limits if goes_live else settings.limits.model_copy(update=UNLIMITED)
        super().__init__(replace(settings, home=Path(self._folder.name), database_url="", limits=limits))

    def close(self) -> None:
        self._folder.cleanup()
