"""The built-in model, if it is the one that this tab has chosen."""

from glassloop.config.model_spec import is_local
from glassloop.models import local

from . import session


def chosen_local_model() -> local.LocalModel | None:
    spec, is_ours = session.current().chosen.model, session.workspace().can(session.current().chosen).configure
    try:
        return local.find(spec) if is_local(spec) and is_ours else None
    except local.LocalModelError:  # sending a message says why
        return None
