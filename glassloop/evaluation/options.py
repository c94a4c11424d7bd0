"""How a file of cases is run and scored."""

from typing import Any

from glassloop.config.errors import UsageError
from glassloop.config.frozen import Frozen

MOST_AT_ONCE = 64
MOST_REPEATS = 100
STORES = ("copy", "empty")


class RunOptions(Frozen):
    """They are stored with the run, so that its failed cases can be run again in the same way."""

    concurrency: int = 4
    repeat: int = 1
    threshold: float = 0.5  # the lowest number that passes or, where lower is better, the highest
    lower_is_better: tuple[str, ...] = ()  # keys of scores, or names of evaluators
    judge_model: str = ""
    store: str = "copy"
    min_pass_rate: float = 1

    def model_post_init(self, _: Any) -> None:
        for name, most in (("concurrency", MOST_AT_ONCE), ("repeat", MOST_REPEATS)):
            if not 1 <= getattr(self, name) <= most:
                raise UsageError(f"--{name} is {getattr(self, name)}. Give a number from 1 to {most}.")
        if self.store not in STORES:
            raise UsageError(f"--store is {self.store!r}. Give {' or '.join(STORES)}.")
        if not 0 <= self.min_pass_rate <= 1:
            raise UsageError(
                f"--min-pass-rate is {self.min_pass_rate:g}. Give a share from 0 to 1, such as 0.9 or 90%."
            )
