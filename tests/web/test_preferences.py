"""How choices made on the page rank against flags and variables."""

import os

import pytest

from glassloop.record.turn_commands import Pace
from glassloop.store.preferences import read_preferences, write_preferences
from glassloop.web import preferences
from glassloop.web.preferences import SavedPreferences
from tests.support.chat import KEY, Chat

APPROVAL = ("--agent", "create_agent", "--middleware", "approval")


@pytest.fixture
def start(home, monkeypatch):
    """The preferences as a newly started app with these flags sees them."""

    def start(*flags, owner="", hosted=False):
        monkeypatch.setattr(preferences, "_THIS_START", preferences._THIS_START + "+")
        chat = Chat(*flags, owner=owner)
        return SavedPreferences(chat.store, chat.settings, hosted)

    return start


def test_choices_survive_a_restart_and_belong_to_one_person(start):
    start().save(middleware=["approval", "pii"], tools_off=["pay"], pace=Pace(speed="step", breakpoints=("tools",)))
    again = start().in_force()
    assert (again.middleware, again.tools_off, again.pace.breakpoints) == (("pii", "approval"), ("pay",), ("tools",))
    assert start(owner="ada").in_force().middleware == ()


def test_two_tabs_keep_each_others_choices(start):
    one, other = start(), start()
    one.save(middleware=["approval"])
    other.save(system_prompt="Be brief.")
    assert (one.in_force().system_prompt, other.in_force().middleware) == ("Be brief.", ("approval",))


def test_a_flag_outranks_an_earlier_choice_without_erasing_it(start):
    start().save(system_prompt="Mine.")
    flagged = start("--system-prompt", "Flag.")
    assert (flagged.in_force().system_prompt, flagged.displaced()) == ("Flag.", {"system_prompt": "Mine."})
    assert start().in_force().system_prompt == "Mine."


def test_a_choice_outranks_a_flag_until_the_next_start(start):
    app = start(*APPROVAL)
    app.save(middleware=[])
    assert (app.in_force().middleware, app.displaced()) == ((), {})
    assert start(*APPROVAL).in_force().middleware == ("approval",)


def test_a_middleware_flag_never_turns_approval_off(start):
    start().save(middleware=["approval"])
    assert start("--agent", "create_agent", "--middleware", "logging").in_force().middleware == ("approval", "logging")


def test_a_variable_outranks_a_choice_only_once_it_changes(start):
    start().save(model="openai:mine", base_url="http://localhost:1/v1")
    assert start().in_force().model == "openai:mine"
    os.environ["GLASSLOOP_MODEL"] = "openai:newer"
    changed = start().in_force()
    assert (changed.model, changed.base_url) == ("openai:newer", "")


def test_restarting_a_hosted_server_undoes_no_choice(start):
    start("--system-prompt", "Ours.", hosted=True).save(system_prompt="Mine.")
    assert start("--system-prompt", "Ours.", hosted=True).in_force().system_prompt == "Mine."


def test_a_key_is_never_saved(start):
    start().save(system_prompt=f"Use {KEY}")
    assert KEY not in str(read_preferences(Chat().store))


def test_what_another_version_saved_is_skipped_and_the_rest_holds(start):
    start().save(middleware=["approval"])
    rows = {"agent": '{"value": "gone", "option": null}', "colour": '{"value": 1, "option": null}'}
    write_preferences(Chat().store, rows)
    assert (start().in_force().agent, start().in_force().middleware) == ("scratch", ("approval",))
