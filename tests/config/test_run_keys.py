"""A run hides the keys that it comes across, and nothing else."""

import json

import pytest

from glassloop.config import keys
from glassloop.config.keys import HIDDEN, RunKeys, guard, guard_environment, hide_keys

KEY = "made-up-8f3b1c9d2e7a4650"


@pytest.fixture(autouse=True)
def no_keys_of_other_tests(monkeypatch):
    monkeypatch.setattr(keys, "_keys", ())


@pytest.mark.parametrize(
    "text",
    [
        '{"llm":{"api_key":"KEY"}}',
        '{"headers": {"Authorization": "Bearer KEY"}}',
        '{"X-Api-Key":"KEY"}',
        '{"clientSecret":"KEY","expires_in":60}',
        '{"stripe_key":"KEY"}',
        '{"token":"KEY"}',
        r'{"content":"{\"access_token\": \"KEY\"}"}',
        '[["authorization","Bearer KEY"]]',
        "401 for url 'http://localhost/v1?model=a&api_key=KEY'",
        "https://localhost/v1beta/models?key=KEY&alt=sse",
        "grant_type=refresh_token&refresh_token=KEY",
        "Client(api_key='KEY', retries=2)",
        "postgresql://ada:KEY@localhost/shop",
        "İstanbul: password=KEY.",
    ],
)
def test_a_key_is_found_by_its_name_and_then_hidden_anywhere(text):
    run = RunKeys()
    assert run.hide(text.replace("KEY", KEY)) == text.replace("KEY", HIDDEN)
    assert run.hide(f"You sent {KEY}.") == f"You sent {HIDDEN}."
    assert KEY in RunKeys().hide(f"You sent {KEY}.")


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('{"session":"KEY"}', "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZGEifQ.made-up-signature_0123"),
        ("https://api.telegram.org/botKEY/sendMessage", "1234567:made-up-made-up-made-up-made-up-123"),
        ("https://hooks.slack.com/services/T01/B02/KEY", "madeup0madeup0madeup0000"),
        ("https://discord.com/api/webhooks/12345/KEY?wait=true", "made-up-made-up-made-up-made-up-123"),
    ],
)
def test_a_key_with_no_name_beside_it_is_found_by_its_form(text, key):
    assert RunKeys().hide(text.replace("KEY", key)) == text.replace("KEY", HIDDEN)


def test_a_known_key_is_hidden_as_an_address_spells_it():
    guard("made+up/8f3b1c9d2e7a==")
    assert hide_keys("/maps?k=made%2Bup%2F8f3b1c9d2e7a%3D%3D&q=Oslo") == f"/maps?k={HIDDEN}&q=Oslo"


@pytest.mark.parametrize(
    "text",
    [
        '{"memory_key":"chat_history","cache_key":"quarterly report","session_key":"session-of-bob-0042"}',
        '{"cache_key":"9e107d9d372bb6826bd81d3542a419d6","next_page_token":"CiAKGjBpNDd2Nmp2Zml2cXRw"}',
        '{"key":"9e107d9d372bb6826bd81d3542a419d6","issue_key":"PLATFORM-12345"}',
        '{"token":"internationalization","max_tokens":100,"secret":"the butler did it"}',
        '{"required":["api_key","a_long_parameter_name"],"password":{"type":"string"}}',
        '{"api_key":"YOUR_API_KEY_HERE"}',
        json.dumps({"content": 'Use {"password": "hunter2"}, or api_key=load_base64_key() at db://ada:secret@host'}),
    ],
)
def test_ordinary_text_stays(text):
    assert RunKeys().hide(text) == text


@pytest.mark.parametrize("password", ["hunter2", "tool_call_id", r"a \"long\" one"])
def test_a_password_that_may_be_ordinary_text_is_hidden_in_its_own_field_only(password):
    hidden = RunKeys().hide(f'{{"password":"{password}","tool_call_id":"hunter2"}}')
    assert json.loads(hidden) == {"password": HIDDEN, "tool_call_id": "hunter2"}


def test_a_variable_that_only_ends_in_key_is_no_key(monkeypatch):
    for name, value in {"MEMORY_KEY": "Chat-History-1", "REPORT_KEY": "quarterly report", "SHOP_KEY": KEY}.items():
        monkeypatch.setenv(name, value)
    guard_environment()
    assert hide_keys(f"Chat-History-1 quarterly report {KEY}") == f"Chat-History-1 quarterly report {HIDDEN}"


def test_a_fields_name_is_never_rewritten():
    guard("chat_history")
    assert hide_keys('{"chat_history":"chat_history"}') == f'{{"chat_history":"{HIDDEN}"}}'


def test_a_run_that_signs_every_request_keeps_its_first_and_latest_keys():
    run = RunKeys()
    for number in range(keys.MOST_IN_A_RUN + 10):
        run.add_from({"Authorization": f"Bearer {number:04}-{KEY}"})
    assert run.hide(f"0000-{KEY} {number:04}-{KEY}") == f"{HIDDEN} {HIDDEN}"
