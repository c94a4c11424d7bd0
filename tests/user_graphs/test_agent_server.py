import pytest

from glassloop.config.errors import UsageError
from glassloop.record.turn_commands import Go, Pace
from tests.support.browser import free_port
from tests.support.chat import Chat, reach
from tests.support.server import call

pytestmark = pytest.mark.slow


def test_a_server_draws_the_same_shape_as_the_source(local, remote):
    setup = local.setup.model_copy(update={"graph": "nested_chat"})
    here, there = (chat.workspace.graphs().describe(setup).shape for chat in (local, remote))
    assert set(there.nodes) == set(here.nodes)
    assert {(e.source, e.target) for e in there.edges} == {(e.source, e.target) for e in here.edges}


def test_an_edit_at_a_breakpoint_is_refused_and_the_pause_holds(remote, model):
    model.will(call("price", {"item": "tea"}))
    feed = remote.start(controls={"pace": Pace(speed="step")})
    reach(feed, lambda turn: turn.held)
    remote.send(Go(edits={"any": "thing"}))
    assert "Agent Server cannot be edited" in reach(feed, lambda turn: turn.refusal).refusal
    assert (len(feed.turn.held), model.bodies) == (1, [])
    remote.send(Pace())
    remote.send(Go())
    assert feed.finish().answered


def test_deleting_a_conversation_deletes_the_thread_on_the_server(remote):
    threads = remote.workspace.graphs().client.threads
    remote.ask()
    before = threads.count()
    remote.runner.delete(remote.thread)
    assert threads.count() == before - 1


@pytest.mark.parametrize("form", ["{}/", "{}/docs", "https://127.0.0.1/studio/?baseUrl={}"])
def test_any_link_that_the_server_prints_will_do(agent_server, home, form):
    assert "chat" in Chat("--graph", form.format(agent_server)).workspace.graphs().names()


def test_a_server_that_is_down_is_named_without_its_password(home):
    port = free_port()
    with pytest.raises(UsageError, match=rf"at http://127.0.0.1:{port} cannot be reached .* `langgraph dev`"):
        Chat("--graph", f"http://me:secret@127.0.0.1:{port}")
