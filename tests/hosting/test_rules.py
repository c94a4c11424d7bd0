"""Who may come in, and the settings that say so."""

import os

import pytest

from glassloop.cli import parse, run
from glassloop.config.errors import UsageError
from glassloop.config.keys import hide_keys
from glassloop.config.settings import load_settings
from glassloop.hosting import load_hosting, streamlit_options
from glassloop.hosting.signin import NotAdmitted
from tests.hosting.secrets_file import AUTH, write_secrets

LIST = "Kim@Lab.example, @example.edu ,*.school.example,"


def settings(*flags):
    return load_settings(parse(["serve", *flags]))


@pytest.fixture
def sign_in(home):
    write_secrets(home)
    os.environ["GLASSLOOP_ALLOW"] = LIST
    return load_hosting(settings()).sign_in


@pytest.mark.parametrize("address", ["kim@lab.example", "KIM@LAB.example", "a+b@example.edu", "a@x.y.school.example"])
@pytest.mark.parametrize("verified", [True, "true"])
def test_a_listed_address_is_let_in_whatever_its_case(sign_in, address, verified):
    assert sign_in.owner({"email": address, "email_verified": verified}) == address.lower()


@pytest.mark.parametrize(
    "address",
    [
        "bob@lab.example",
        "\N{KELVIN SIGN}im@lab.example",
        "a@cs.example.edu",
        "a@notexample.edu",
        "a@example.edu.example",
        "a@school.example",
        "a@highschool.example",
        "a@other.example@example.edu",
        "a@example.edu\n",
        "example.edu",
        "",
        None,
    ],
)
def test_any_other_is_refused(sign_in, address):
    with pytest.raises(NotAdmitted):
        sign_in.owner({"email": address, "email_verified": True})


@pytest.mark.parametrize("claim", [{}, {"email_verified": False}, {"email_verified": "false"}])
def test_an_address_must_be_verified(sign_in, claim):
    with pytest.raises(NotAdmitted, match="not verified"):
        sign_in.owner({"email": "a@example.edu", **claim})


def test_a_provider_that_says_nothing_can_be_trusted_but_its_no_still_counts(sign_in):
    trusting = load_hosting(settings("--assume-verified")).sign_in
    assert trusting.owner({"email": "a@example.edu"}) == "a@example.edu"
    with pytest.raises(NotAdmitted):
        trusting.owner({"email": "a@example.edu", "email_verified": False})


def test_the_secrets_of_sign_in_are_guarded(sign_in):
    assert "tests" not in hide_keys(AUTH["client_secret"] + AUTH["cookie_secret"])


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "glassloop.example.edu", ""])
def test_an_address_beyond_loopback_needs_sign_in(home, host):
    with pytest.raises(UsageError, match=r"sign-in.*--trusted-network"):
        streamlit_options(settings("--host", host))


def test_serve_then_exits_2(home, capsys, monkeypatch):
    monkeypatch.setattr("glassloop.cli.serve._free_port", lambda *_: pytest.fail("it went on to listen"))
    os.environ["GLASSLOOP_TRUSTED_NETWORK"] = "false"
    assert run(["serve", "--host", "0.0.0.0"]) == 2
    assert "sign-in" in capsys.readouterr().err


def test_the_app_answers_only_to_its_own_names(home):
    write_secrets(home)

    def names(*flags):
        return set(streamlit_options(settings(*flags))["server.allowedHosts"])

    assert names() == {"localhost", "127.0.0.1", "::1"}
    assert names("--host", "0.0.0.0", "--allow", "example.edu") == {"glassloop.example.edu"}
    assert names("--host", "0.0.0.0", "--trusted-network") == {"*"}


@pytest.mark.parametrize(
    ("changes", "flags", "cause"),
    [
        ({"client_id": None}, [], "needs client_id"),
        ({"cookie_secret": "xxx"}, [], "cookie_secret .* guess"),
        ({"redirect_uri": "https://glassloop.example.edu/"}, [], "/oauth2callback"),
        ({}, ["--allow", "*"], "no address or domain"),
        ({}, ["--allow", "a@example.edu b@example.edu"], "no address or domain"),
        ({}, ["--allow", "https://example.edu"], "no address or domain"),
        ({}, ["--max-runs", "many"], "--max-runs or GLASSLOOP_MAX_RUNS"),
    ],
)
def test_a_wrong_setting_is_named(home, changes, flags, cause):
    write_secrets(home, **changes)
    with pytest.raises(UsageError, match=cause):
        load_hosting(settings("--allow", "example.edu", *flags))


@pytest.mark.parametrize(("encoding", "cause"), [("utf-8-sig", "byte order mark"), ("utf-16", "UTF-8")])
def test_secrets_that_streamlit_could_not_read_are_named(home, encoding, cause):
    file = write_secrets(home)
    file.write_text(file.read_text(), encoding)
    with pytest.raises(UsageError, match=cause):
        load_hosting(settings("--allow", "example.edu"))


def test_a_list_with_no_provider_is_refused(home):
    with pytest.raises(UsageError, match=r"secrets\.toml cannot be read"):
        load_hosting(settings("--allow", "example.edu"))
