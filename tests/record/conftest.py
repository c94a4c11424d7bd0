import asyncio

import pytest


@pytest.fixture(autouse=True)
def no_running_loop():
    """Once a browser test has run, Playwright's event loop counts as running here, and `asyncio.run` would refuse."""
    playwrights = asyncio._get_running_loop()
    asyncio._set_running_loop(None)
    yield
    asyncio._set_running_loop(playwrights)
