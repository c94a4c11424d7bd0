"""Small graphs that each teach one technique."""

from ..entry import Entry

RECIPES: tuple[Entry, ...] = ()
