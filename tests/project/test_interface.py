"""The public API, the commands and their flags change only on purpose, and never lose what was released."""

from pathlib import Path
from typing import get_args

import pytest

from glassloop.log.events import Event
from tests.project import interface

HERE = Path(__file__).parent


def test_the_interface_is_the_pinned_one():
    cure = "If this is meant, run: python tests/project/interface.py > tests/project/interface.txt"
    assert interface.lines() == (HERE / "interface.txt").read_text().splitlines(), cure


@pytest.mark.parametrize("release", ["9b93e6d", "8295f9a"])
def test_all_that_a_release_offered_is_still_there(release):
    """The file was printed by that release. It is never made again."""
    released = set((HERE / f"interface_{release}.txt").read_text().splitlines())
    assert "glassloop ask --approve" in released
    assert released - set(interface.lines()) == set()


def test_every_event_of_the_last_release_keeps_its_fields():
    """`ask --json` prints them. This file too was printed by that release."""
    released = set((HERE / "events_8295f9a.txt").read_text().splitlines())
    kinds = get_args(get_args(Event)[0])
    today = {f"{kind.model_fields['kind'].default}.{name}" for kind in kinds for name in kind.model_fields}
    assert "turn_started.question" in released
    assert released - today == set()
