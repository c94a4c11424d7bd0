"""Names a stand-in for a graph's long-term store."""

from .frozen import Frozen


class ScratchStore(Frozen):
    """Turns that name the same one share it. Nothing that they write reaches the real store."""

    name: str
    empty: bool = False  # or else it starts with what the real store holds
