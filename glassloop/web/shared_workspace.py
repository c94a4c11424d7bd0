"""The one workspace that every browser tab shares."""

import sys
import threading
from functools import cache

from glassloop.config.settings import load_settings
from glassloop.workspace import Workspace

from . import options

_opening = threading.Lock()


def workspace() -> Workspace:
    with _opening:
        return _open()


@cache
def _open() -> Workspace:
    return Workspace(load_settings(options.parse(sys.argv[1:])))
