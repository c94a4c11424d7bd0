"""A case is in no list and is deleted with its run, so a message that is typed into one goes on in a fork."""

from playwright.sync_api import expect

from tests.support.browser import at_rest, ended, press, send, shown


def test_a_message_typed_into_a_case_goes_on_in_a_fork_that_outlasts_the_run(cases, evaluate, serve, page, chat):
    assert evaluate(cases("input,expected\nHi,Hi\n")).status == 0
    [(case,)] = chat.store.database.read("SELECT id FROM conversations")
    page.goto(serve().url + "evaluations")
    page.locator(".gl-case").click()
    ended(page)
    cases_address = page.url
    send(page, "And then?")
    shown(page, "You said: And then?")
    shown(page, "Forked from the end of")
    expect(page.locator(".gl-chat[aria-current]")).to_have_text("Fork of Hi")
    expect(page).not_to_have_url(cases_address)
    assert chat.store.turn_count(case) == 1

    page.get_by_role("link", name="Evaluations").click()
    shown(page, "1 of 1 case passed")
    at_rest(page)
    press(page, "Delete")
    press(page, "Delete this run")
    expect(page.locator(".gl-case")).to_have_count(0)
    [fork] = chat.store.newest(9)
    assert [turn.question for turn in chat.store.turns(fork.id)] == ["Hi", "And then?"]
    assert not chat.store.find(case)
