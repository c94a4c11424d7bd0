from pathlib import Path

import pytest

from glassloop.models.local import repeats_itself


def stopped_at(text):
    return next((length for length in range(0, len(text), 4) if repeats_itself(text[:length])), None)


@pytest.mark.parametrize(
    "loop",
    [
        "The weather in Oslo is 3.5 degrees. " * 99,
        "very " * 999,
        "".join(f"{number}. Check the weather in Madrid.\n" for number in range(1, 99)),
        'get_weather{"city": "Oslo"}' * 99,
        "天气很好。" * 999,
    ],
)
def test_a_loop_is_noticed_within_a_few_lines(loop):
    assert stopped_at("Here is what I found. " + loop) < 240


@pytest.mark.parametrize(
    "text",
    [
        "Ha ha ha ha ha ha! No, no, no, no.",
        "".join(f"7 x {number} = {7 * number}\n" for number in range(40)),
        "| a | b |\n|" + "-" * 150 + "|---|\n",
        f"It is {10**200}.",
        'roll_dice{"sides": 6}' * 4,
        (Path(__file__).parents[3] / "LICENSE").read_text(),
    ],
)
def test_ordinary_repeats_are_left_alone(text):
    assert stopped_at(text) is None
