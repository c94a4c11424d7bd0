from pathlib import Path

import glassloop


def test_what_is_6_7():
    glassloop.replay(Path(__file__).with_name("what_is_6_7.json"), tools=["calculator"])
