from pathlib import Path

import glassloop


def test_when_does_the_tea_ship():
    glassloop.replay(
        Path(__file__).with_name("when_does_the_tea_ship.json"),
        graph="desk.py:graph",
    )
