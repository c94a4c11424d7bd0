"""Each failure gets one plain message with its cure, and the question is never lost."""

import json
import os
import socket
import time
from email.utils import formatdate

import pytest

from glassloop.record.run_context import RunContext
from tests.support.chat import Chat
from tests.support.server import Script, call, refuse, say


def page(content, kind):
    return Script([content], finish=None, headers={"Content-Type": kind})


def error_in_stream(message):
    return say("Half", f"data: {json.dumps({'error': {'message': message}})}\n\n".encode())


NEVER_FITS = "Request too large for scripted on tokens per min (TPM): Limit 6000, Requested 6294."

FOR_GOOD = {
    "a wrong key": (refuse(401, "Incorrect API key provided"), "Set OPENAI_API_KEY"),
    "a wrong key, as a 400": (refuse(400, "API key not valid."), "Set OPENAI_API_KEY"),
    "a barred region": (refuse(403, "Country not supported"), "Country not supported"),
    "no credit": (refuse(429, "insufficient_quota"), "no credit left"),
    "an unknown model": (refuse(404, "model 'scripted' not found"), "no model openai:scripted. Check its name"),
    "an unknown model, as a 400": (refuse(400, "scripted is not a valid model ID"), "Check its name"),
    "no tools": (refuse(400, "scripted does not support tools"), "switch the tools off"),
    "no tools, as a 404": (refuse(404, "No endpoints found that support tool use."), "switch the tools off"),
    "no tools, as a 500": (refuse(500, "tools param requires --jinja flag"), "switch the tools off"),
    "too big": (refuse(400, "This model's maximum context length is 8192 tokens."), "Shorten it"),
    "too big for a proxy": (refuse(413), "Shorten it"),
    "too big, inside a stream": (error_in_stream("the request exceeds the available context size"), "Shorten it"),
    "too big for Gemini's OpenAI route": (
        refuse(400, [{"error": {"message": "The input token count exceeds the maximum number of tokens allowed"}}]),
        "Shorten it",
    ),
    "more than OpenAI allows in a minute": (refuse(429, NEVER_FITS), "waiting will not help"),
    "more than Groq allows in a minute": (refuse(413, NEVER_FITS), "waiting will not help"),
    "no quota at all": (refuse(429, "Quota exceeded for metric: requests, limit: 0"), "plan does not include"),
    "too many tools": (
        refuse(400, "Invalid 'tools': array too long. Expected an array with maximum length 128, but got 130."),
        "at most 128 tools",
    ),
    "a filtered prompt": (refuse(400, "Invalid prompt: your prompt was flagged"), "blocked this message"),
    "a wait of hours, in words": (refuse(429, "Please try again in 2h0m0.5s."), "Try again in 7200 s"),
    "any other refusal": (refuse(422, "Unknown field"), "(HTTP 422)"),
    "a wait of an hour": (refuse(429, Retry_After=3600), "Try again in 3600 s"),
    "a web page": (page(b"<!doctype html><title>Sign in</title>", "text/html"), "Check the base URL"),
    "JSON that is no reply": (page(b'{"status": "ok"}', "application/json"), "Check the base URL"),
    "an error with status 200": (page(b'{"error": "Invalid API key"}', "application/json"), "Set OPENAI_API_KEY"),
}

PASSING = {
    "429": refuse(429),
    "a rate limit, as a 413": refuse(413, "Rate limit reached (TPM): Limit 6000, Used 5034, Requested 1443."),
    "a call that Groq could not parse": refuse(400, "tool_use_failed"),
    "a call that Gemini could not parse": say(finish="function_call_filter: MALFORMED_FUNCTION_CALL"),
    "500": refuse(500),
    "503": refuse(503),
    "an error inside the stream": error_in_stream("Overloaded"),
    "a connection that breaks": Script([{"content": "Half"}], finish=None, headers={"Content-Length": "9999"}),
}


@pytest.fixture
def waits(monkeypatch):
    asked, sleep = [], RunContext.sleep
    monkeypatch.setattr(
        RunContext, "sleep", lambda scope, seconds: (seconds and asked.append(seconds), sleep(scope, 0))
    )
    return asked


@pytest.mark.parametrize("case", FOR_GOOD)
def test_a_failure_gets_a_plain_message_and_can_be_retried(chat, server, case):
    reply, cure = FOR_GOOD[case]
    server.will(reply)
    end = chat.ask("Why?").end
    assert (end.outcome, end.traceback, len(server.bodies)) == ("failed", "", 1)
    assert cure in end.message
    assert chat.ask("Why?", retry=True).answer == "Done."
    assert server.bodies[1] == server.bodies[0]


@pytest.mark.parametrize("case", PASSING)
def test_a_passing_failure_is_retried_with_backoff(chat, server, case):
    server.will(PASSING[case], PASSING[case])
    turn = chat.ask()
    assert turn.answer == "Done."
    assert [retry.wait for retry in turn.replies[0].retries] == [0.001, 0.002]


def test_the_third_failure_ends_the_turn_and_a_retry_runs_no_tool_again(chat, server, agent):
    server.will(call("pay", {"to": "Sam"}), *[refuse(503, "Back soon")] * 3)
    turn = chat.ask("Pay", agent=agent)
    assert "is failing. Try again" in turn.end.message and "Back soon" in turn.end.message
    assert turn.steps[turn.end.step].node in ("agent", "model")
    assert chat.ask("Pay", agent=agent, retry=True).answered
    assert server.bodies[4] == server.bodies[1]
    assert len(chat.runs) == 1


def test_a_failed_question_reaches_the_model_with_the_next_one(chat, server, agent):
    server.will(refuse(401))
    chat.ask("First", agent=agent)
    chat.ask("Second", agent=agent)
    assert server.requests[-1]["messages"][-1]["content"] == "First\n\nSecond"


def test_retrying_a_question_that_is_not_the_last_asks_it_anew(chat, server):
    chat.ask("First", retry=True)
    chat.ask("Second", retry=True)
    assert [m["content"] for m in server.requests[-1]["messages"][1:]] == ["First", "Done.", "Second"]


def test_retry_after_is_honoured(chat, server, waits):
    server.will(refuse(429, Retry_After=7), refuse(503, Retry_After=formatdate(time.time() + 55, usegmt=True)))
    assert chat.ask().answered
    assert waits[0] == 7 and 7 < waits[1] <= 55


def test_a_wait_in_the_body_is_honoured(chat, server, waits):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"}]
    server.will(refuse(429, [{"error": {"code": 429, "details": details}}]), refuse(429, "Please try again in 4.5s."))
    assert chat.ask().answered and waits == [37, 4.5]


def test_a_history_over_the_rate_limit_is_trimmed(chat, server):
    chat.ask("word " * 100)
    server.will(refuse(429, NEVER_FITS))
    turn = chat.ask()
    assert turn.answered and turn.replies[0].trimmed == 1


def test_retry_after_is_honoured_under_the_retry_middleware(chat, server, waits):
    server.will(refuse(429, Retry_After=50))
    assert chat.ask(agent="create_agent", middleware=("retry",)).answered
    assert 0 < waits[0] <= 50


@pytest.mark.parametrize("value", ["soon", "-5", "nan", ""])
def test_a_retry_after_that_makes_no_sense_is_ignored(chat, server, waits, value):
    server.will(refuse(429, Retry_After=value))
    assert chat.ask().answered
    assert waits == [0.001]


def test_a_server_that_is_down(home):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # and does not listen
        os.environ["OPENAI_BASE_URL"] = f"http://127.0.0.1:{ours.getsockname()[1]}/v1"
        turn = Chat().ask()
    assert "cannot be reached. Check that it is running" in turn.end.message
    assert (turn.end.traceback, len(turn.replies[0].retries)) == ("", 3)
