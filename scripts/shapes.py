"""Writes the built-in graphs' shapes, which the page draws until LangGraph has loaded: make shapes"""

import os
import tempfile

from glassloop.config.settings import load_settings
from glassloop.web import options
from glassloop.web.chat.kept_shapes import FILE, file_text
from glassloop.workspace import Workspace

with tempfile.TemporaryDirectory() as home:
    os.chdir(home)  # away from any .env
    os.environ.update(GLASSLOOP_HOME=home, GLASSLOOP_DATABASE_URL="")
    workspace = Workspace(load_settings(options.parse([])))
    setup = workspace.default_setup()
    FILE.write_text(file_text(setup, workspace.engine_for(setup).describe), encoding="utf-8")
