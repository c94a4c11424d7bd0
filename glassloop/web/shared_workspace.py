"""The one workspace that every browser tab shares."""

import sys
import threading
from functools import cache

from glassloop.cli import parse
from glassloop.config.settings import load_settings
from glassloop.workspace import Workspace

_opening = threading.Lock()


def workspace() -> Workspace:
    with _opening:
        return _open()


@cache
def _open() -> Workspace:
    return Workspace(load_settings(parse(["serve", *sys.argv[1:]])))
