"""Records one run of the built-in model, for the page to play while the model downloads: make recording"""

import os
import tempfile

from glassloop.agent.prompt import EXAMPLES
from glassloop.cli import parse
from glassloop.config.settings import load_settings
from glassloop.log.events import Waiting
from glassloop.runtime.engine import RunControls
from glassloop.web.chat.sample_run import FILE
from glassloop.workspace import Workspace

with tempfile.TemporaryDirectory() as home:
    os.chdir(home)  # away from any .env
    os.environ.update(GLASSLOOP_HOME=home, GLASSLOOP_DATABASE_URL="")
    workspace = Workspace(load_settings(parse(["serve", "--model", "local", "--agent", "scratch"])))
    runner, setup = workspace.runner(), workspace.default_setup()
    runner.ask("warm-up", "Hello", setup, RunControls()).finish()
    feed = runner.ask("recording", EXAMPLES[0], setup, RunControls())
    events = [feed.turn.start, *(event for event in feed if not isinstance(event, Waiting))]

assert feed.turn.answered and feed.turn.tool_calls, "the model did not use a tool and answer"
FILE.write_text("".join(event.model_dump_json() + "\n" for event in events), encoding="utf-8")
print(feed.turn.answer)
