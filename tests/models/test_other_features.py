"""Compare and replay, on each provider's format."""

from pathlib import Path

from glassloop.cli import run
from glassloop.replay.verdict import verdict_on
from tests.models.test_every_provider import SUM, thinking
from tests.replay.test_compare import settled, start
from tests.support.chat import IMPLEMENTATIONS, PROBES, Chat
from tests.support.server import call, say


def test_compare_pays_for_one_side_and_finds_all_five_the_same(provider):
    provider.will(thinking("I should add.", call("add", SUM)), say("3"))
    chat = Chat()
    sides = settled(start(chat, *({"agent": agent} for agent in IMPLEMENTATIONS)))
    assert verdict_on(sides).text == "The same 2 requests, byte for byte."
    assert [side.turn.answer for side in sides] == ["3"] * 5 and len(chat.runs) == 1


def test_an_export_of_the_first_release_replays_in_the_formats_that_it_was_recorded_in(home, capfd):
    """Made by commit 9b93e6d: Chat Completions for a model that now uses Responses, Anthropic, Ollama, and a stop."""
    status = run(["replay", str(Path(__file__).with_name("version_1_providers.json")), "--tools", PROBES])
    out = capfd.readouterr().out
    assert (status, out.count("The same")) == (0, 5), out
