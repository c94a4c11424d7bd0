from email import message_from_bytes, policy

import pytest
from langchain_core.tools import ToolException

from glassloop.agent.tools import send_email

HEADERS = ["From", "To", "Subject", "Date", "Content-Type", "Content-Transfer-Encoding", "MIME-Version"]


@pytest.fixture
def outbox(tmp_path):
    return tmp_path / "outbox"


def send(outbox, **changes):
    arguments = {"to": "sam@example.com", "subject": "Lunch", "body": "At noon.", **changes}
    return send_email.invoke(arguments, {"configurable": {"outbox": outbox}})


def read(outbox):
    (file,) = outbox.glob("*.eml")
    return message_from_bytes(file.read_bytes(), policy=policy.default)


def test_an_email_is_saved_and_not_sent(outbox):
    result = send(outbox, to="sam@example.com,ana@example.org", subject="Café ☕", body="À midi.")
    email = read(outbox)
    assert (email["To"], email["Subject"]) == ("sam@example.com, ana@example.org", "Café ☕")
    assert email.get_content().strip() == "À midi."
    assert "Nothing left this machine" in result


def test_the_same_email_twice_makes_two_files(outbox):
    send(outbox)
    send(outbox)
    assert len(list(outbox.iterdir())) == 2


@pytest.mark.parametrize("field", ["to", "subject"])
@pytest.mark.parametrize("line_break", ["\n", "\r", "\r\n", "\x0b", "\x85", "\u2028", " =?utf-8?q?=0A?="])
def test_a_line_break_cannot_add_a_header(outbox, field, line_break):
    with pytest.raises(ToolException, match=r"not an email address|one line"):
        send(outbox, **{field: f"sam@example.com{line_break}Bcc: eve@example.com"})
    assert not outbox.exists()


def test_a_body_that_looks_like_a_header_stays_in_the_body(outbox):
    send(outbox, body="Bcc: eve@example.com\n\nHello")
    assert read(outbox).keys() == HEADERS
    assert read(outbox).get_content().startswith("Bcc: eve@example.com")


@pytest.mark.parametrize("to", ["", "Sam", "sam@example", "sam@example.com,"])
def test_a_bad_address_is_refused(outbox, to):
    with pytest.raises(ToolException, match="not an email address"):
        send(outbox, to=to)


def test_an_outbox_that_cannot_be_written_is_a_tool_error(outbox):
    outbox.write_text("a file in the folder's place")
    with pytest.raises(ToolException, match="outbox cannot be written"):
        send(outbox)


def test_the_model_cannot_choose_the_folder():
    assert list(send_email.args) == ["to", "subject", "body"]
