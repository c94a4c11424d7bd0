"""The public API, the commands and their flags change only on purpose, and never lose what was released."""

from pathlib import Path

import pytest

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
