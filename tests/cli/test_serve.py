import socket

import pytest

from glassloop.cli.serve import _free_port
from glassloop.config.errors import UsageError


def test_the_search_for_a_port_passes_over_a_taken_one_and_never_listens(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        monkeypatch.setattr(socket.socket, "listen", lambda *_: pytest.fail("it listened"))
        assert _free_port("127.0.0.1", [taken, 0]) == 0
        with pytest.raises(UsageError, match=f"port {taken}"):
            _free_port("127.0.0.1", [taken])
