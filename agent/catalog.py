"""Everything that `--agent` can name."""

from .graphs import IMPLEMENTATIONS
from .recipes import RECIPES

AGENTS = {entry.name: entry for entry in (*IMPLEMENTATIONS, *RECIPES)}
