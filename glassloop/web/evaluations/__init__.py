"""The Evaluations page, and the form that adds a turn to a file of cases."""

from contextlib import suppress

from glassloop.config.errors import ExplainedError
from glassloop.store.conversations import Store
from glassloop.store.evaluations import EvaluationStore
from glassloop.web import session, signin


def are_in_use() -> bool:
    """The page stays out of the navigation until `glassloop eval` has run."""
    with suppress(ExplainedError):  # the page that is open reports it
        return not signin.is_hosted() and bool(EvaluationStore(Store(session.workspace().database)).newest(1))
    return False
