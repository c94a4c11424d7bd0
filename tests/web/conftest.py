"""One app serves most of these tests, each in a conversation of its own, since a start takes seconds."""

import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.browser import App, node
from tests.support.chat import environment, runs_in
from tests.support.server import ModelServer


@dataclass
class Site:
    app: App
    model: ModelServer
    home: Path

    @property
    def runs(self):
        return runs_in(self.home)


@pytest.fixture(scope="package")
def _shared_site(tmp_path_factory):
    model, home = ModelServer(), tmp_path_factory.mktemp("site")
    app = App(env=os.environ | environment(model, home), cwd=home)
    yield Site(app, model, home)
    app.kill()
    model.close()


@pytest.fixture
def site(_shared_site, page):
    """The app, open in `page` on a new chat."""
    site, errors = _shared_site, []
    for record in (site.model.scripts, site.model.bodies, site.model.keys, site.model.refusals):
        record.clear()
    (site.home / "runs.jsonl").unlink(missing_ok=True)
    with closing(sqlite3.connect(site.home / "glassloop.db", isolation_level=None)) as database:
        database.execute("DELETE FROM preferences")
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(site.app.url)
    node(page, "agent")
    yield site
    assert not errors
    assert not site.model.refusals
    assert not page.get_by_test_id("stException").count()
