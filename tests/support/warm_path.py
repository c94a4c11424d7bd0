"""Gives a warm start to the `glassloop` processes that saved tests and their check start."""

import os
import shlex
import sys

from glassloop.replay.saved_test import bare_check
from glassloop.replay.saved_test.variables import bare_environment
from tests.support.warm_start import CLIENT, COMMAND, SERVERS


def put_glassloop_on_the_path(folder, monkeypatch):
    (program := folder / ".bin" / "glassloop").parent.mkdir()
    client = shlex.join([sys.executable, "-I", "-S", CLIENT, COMMAND])
    program.write_text(f'#!/bin/sh\nexec {client} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    warm = {SERVERS: os.environ[SERVERS]}
    monkeypatch.setattr(bare_check, "GLASSLOOP", [COMMAND])
    monkeypatch.setattr(bare_check, "bare_environment", lambda settings: bare_environment(settings) | warm)
