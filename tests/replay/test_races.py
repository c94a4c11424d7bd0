"""Unchanged code passes, however its calls were timed."""

import itertools
import socket
import threading

import pytest

from tests.support.server import refuse, say

pytestmark = pytest.mark.slow


@pytest.fixture
def record(project):
    """Samples are answered in the reverse of the order in which they came."""
    over, numbers = threading.Event(), itertools.count()

    def reply(request):
        prompt = request["messages"][-1]["content"]
        if prompt == "half":
            return say("Half", over)
        if prompt == "sample":
            number = next(numbers)
            return say(0.15 - number * 0.05 + 0.01, f"Sample {number}.")
        return refuse(401) if prompt == "refuse" else say({"never": over, "slow": 0.4}.get(prompt, 0.0), prompt)

    def recorded(**code):
        project.today(**code)
        chat = project.chat("races")
        turn = chat.ask()
        assert turn.answered, turn.end
        return chat, turn.answer

    project.server.otherwise = reply
    yield recorded
    over.set()


@pytest.mark.parametrize(
    ("work", "answer"),
    [
        ("times_out", "Too slow."),
        ("is_refused", "Down."),
        ("is_cancelled", "Gave up."),
        ("is_cancelled_in_mid_reply", "Half"),
        ("calls_while_it_reads", "OUTER"),
        ("threads_race", "quick"),
        ("tasks_race", "quick"),
        ("the_losing_tool_is_cancelled", "['Slept 0.05.']"),
        ("an_unheard_model_does_all_that", "['quick"),
        ("samples", "Sample 3."),
        ("rolls", "[0."),
        ("async_samples", "Sample 3."),
    ],
)
def test_calls_end_as_they_did(project, record, work, answer):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        chat, said = record(work=work, closed=f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert answer in said
    for _ in range(2):
        kind, report = project.replay(chat)
        assert kind == "same", report


def test_a_thread_that_was_given_up_on_is_late_again(project, record):
    chat, said = record(work="gives_up_on_a_thread", rest=0.8)
    project.today(work="gives_up_on_a_thread")
    assert (said, project.replay(chat)[0]) == ("Gave up.", "same")


@pytest.mark.parametrize("work", ["times_out", "falls_back"])
def test_a_changed_prompt_is_named_though_its_call_had_failed(project, record, work):
    chat, _ = record(work=work)
    project.today(work=work, prompt="changed")
    kind, report = project.replay(chat)
    assert kind == "different" and "from the node work, differs" in report and "{+changed+}" in report


def test_a_call_that_failed_must_still_be_made(project, record):
    chat, _ = record(work="falls_back")
    project.today(work="falls_back", first_choice=False)
    assert "the recording asked the model, and today's code did not" in project.replay(chat)[1]
