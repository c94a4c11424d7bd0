import pytest

from glassloop.config.errors import UsageError
from tests.models.test_attachments import PHOTO, send
from tests.support.files import encoded, picture


def test_a_graph_that_chats_gets_the_blocks_and_another_refuses_them(own, model):
    assert send(own, PHOTO, graph="chat").answered and model.images() == [encoded(picture())]
    with pytest.raises(UsageError, match="Files go with a chat message"):
        send(own, PHOTO, graph="poem", question='{"topic": "sea"}')
