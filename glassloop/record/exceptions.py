"""A tool's exception as data, and back, so that in a replay the graph handles it as it did then."""

import sys
from contextlib import suppress

from glassloop.log.events import Raised
from glassloop.log.to_json import jsonable, valid_text


def described(error: Exception) -> Raised:
    kind = f"{type(error).__module__}.{type(error).__name__}"
    return Raised(type=kind, text=valid_text(str(error)), shown=valid_text(repr(error)), args=jsonable(error.args))


def like(raised: Raised) -> Exception:
    """Of a subclass of the recorded class, if that is loaded. A recording may be anyone's, so nothing is imported."""
    module, _, name = raised.type.rpartition(".")
    members = {
        "__module__": module,
        "__init__": lambda self, *args: None,
        "__str__": lambda self: raised.text,
        "__repr__": lambda self: raised.shown,
    }
    recorded = vars(sys.modules[module]).get(name) if module in sys.modules else None
    error: Exception = type(name, (Exception,), members)()
    if isinstance(recorded, type) and issubclass(recorded, Exception):
        with suppress(TypeError):  # a class written in C may refuse
            error = type(name, (recorded,), members)()
    error.args = raised.args
    return error
