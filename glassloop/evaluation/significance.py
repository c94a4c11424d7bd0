"""Whether a change in the pass rate is more than chance: a paired test over cases, as a 95% interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

FEWEST_CONVERSATIONS = 6  # with fewer, no change is more than chance
Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Gain:
    """The change in the share of cases that pass, from -1 to 1."""

    measured: float
    low: float
    high: float

    @property
    def is_more_than_chance(self) -> bool:
        return self.low > 0 or self.high < 0


def gain_over(conversations: Sequence[Sequence[float]]) -> Gain:
    """Each conversation lists how much the pass rate of each of its cases changed.

    The unit of the test is the conversation, as its rows tend to fail together. A case's repeats only make its pass
    rate more exact. It is a t interval, with one made-up conversation that got better and one that got worse, as in
    Bonett and Price's interval for paired proportions. Without them, three cases that all improved would be proof.
    """
    sums, sizes = [sum(each) for each in conversations], [float(len(each)) for each in conversations]
    measured, usual_size = sum(sums) / sum(sizes), sum(sizes) / len(sizes)
    sums += [usual_size, -usual_size]
    sizes += [usual_size, usual_size]

    count, centre = len(sums), sum(sums) / sum(sizes)
    squares = sum((total - centre * size) ** 2 for total, size in zip(sums, sizes, strict=True))
    margin = _t_quantile(max(1, len(conversations) - 1)) * math.sqrt(squares * count / (count - 1)) / sum(sizes)
    return Gain(measured, max(-1, centre - margin), min(1, centre + margin))


def _t_quantile(degrees: int) -> float:
    """Student's t at 97.5%, by the first terms of its expansion around the normal quantile."""
    return Z + (Z**3 + Z) / (4 * degrees) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * degrees**2)
