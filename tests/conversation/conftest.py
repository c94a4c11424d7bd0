import threading

import pytest

from tests.support.chat import IMPLEMENTATIONS


@pytest.fixture(params=IMPLEMENTATIONS)
def agent(request):
    return request.param


@pytest.fixture
def silence():
    """In a script, the model says no more until this is set or the test is over."""
    over = threading.Event()
    yield over
    over.set()
