"""Files on their way to each provider, from the user and from tools."""

import base64
import io
import os

import pytest
from PIL import Image

import glassloop
from glassloop.cli import run
from glassloop.config.errors import UsageError
from glassloop.config.limits import Limits
from glassloop.replay.export import as_json, export_of
from glassloop.replay.fork import Changes, fork
from glassloop.runtime.attachments import from_uploads
from glassloop.runtime.engine import RunControls
from tests.support import files
from tests.support.chat import IMPLEMENTATIONS, KEY, PROBES, Chat, until
from tests.support.files import PDF, encoded, picture
from tests.support.providers import OllamaServer
from tests.support.server import call, calls, refuse, say

PHOTO, REPORT, NOTES = ("photo.png", picture()), ("report.pdf", PDF), ("notes.txt", "Café at nine".encode())


def send(chat, *uploads, question="Look", **setup):
    attachments, setup = from_uploads(uploads, Limits()), chat.setup.model_copy(update=setup)
    controls = RunControls(chat.settings.server)
    return chat.runner.ask(chat.thread, question, setup, controls, attachments=attachments).finish()


@pytest.fixture
def seeing(provider):
    if isinstance(provider, OllamaServer):
        provider.about["capabilities"].append("vision")
    return provider


def test_each_client_sends_files_in_its_own_format_and_they_replay(seeing, home):
    chat = Chat()
    turn = send(chat, PHOTO, REPORT, NOTES)
    assert turn.answered and seeing.images() == [encoded(picture())]
    assert "Café at nine" in str(seeing.requests[-1])
    takes_pdfs = not isinstance(seeing, OllamaServer)
    assert ("JVBERi0x" in str(seeing.requests[-1]), bool(turn.notices)) == (takes_pdfs, not takes_pdfs)
    for agent in IMPLEMENTATIONS:
        assert chat.ask(agent=agent).answered and seeing.images() == [encoded(picture())]
    (home / "export.json").write_text(as_json(export_of(chat.store, "test")), encoding="utf-8")
    assert run(["replay", "export.json", "--tools", PROBES]) == 0


def test_an_image_from_a_tool_reaches_each_provider(seeing):
    seeing.will(calls(("draw", {}), ("draw", {"url": f"{seeing.url}/never"})))
    turn = Chat("--tools", files.__file__).ask()
    assert turn.answered and seeing.images() == [encoded(picture(colour="navy"))] * 2
    assert seeing.told()[0] == "The chart:\n[image/png, 1 kB]"
    assert not any("never" in path for path, _ in seeing.visits)


@pytest.mark.parametrize(
    "refusal",
    [
        refuse(400, "Invalid content type. image_url is only supported by certain models."),
        refuse(404, "No endpoints found that support image input"),
        refuse(500, "image input is not supported - hint: you may need to provide the mmproj"),
    ],
)
def test_a_model_that_refuses_an_image_says_so_and_the_chat_goes_on(chat, server, refusal):
    server.will(refusal)
    turn = send(chat, PHOTO)
    assert turn.answered and turn.notices[0].startswith("openai:scripted cannot read photo.png")
    assert chat.ask().notices == [] and len(server.bodies) == 3
    assert (
        server.requests[-1]["messages"][1]["content"] == "Look\n[photo.png was attached here, but you cannot read it.]"
    )
    assert chat.ask(model="openai:one-that-sees").answered and server.images()


def test_a_file_that_is_too_big_for_the_server_costs_the_chat_none_of_its_history(chat, server, home):
    server.otherwise = lambda request: refuse(413) if "JVBERi0x" in str(request) else say("Done.")
    chat.ask("My name is Ada.")
    assert "too big" in send(chat, REPORT).end.message
    assert send(chat, PHOTO).answered and server.images() == [encoded(picture())]
    server.bodies.clear()
    assert chat.ask().answered and server.images() == [encoded(picture())]
    [request] = server.requests
    assert "My name is Ada." in str(request) and "report.pdf was attached here" in str(request)
    (home / "export.json").write_text(as_json(export_of(chat.store, "test")), encoding="utf-8")
    assert run(["replay", "export.json", "--tools", PROBES]) == 0


def test_a_model_known_to_be_blind_is_not_sent_the_image(serve_model):
    server = serve_model("ollama")
    assert "cannot read photo.png" in send(Chat(), PHOTO).notices[0]
    assert (server.images(), len(server.bodies)) == ([], 1)


def test_anthropic_gets_a_large_image_scaled_down(serve_model):
    server = serve_model("anthropic")
    send(Chat(), ("wide.png", picture(size=(9000, 90))))
    assert Image.open(io.BytesIO(base64.b64decode(server.images()[0]))).size == (2000, 20)


def test_files_survive_a_retry_a_fork_and_an_import(chat, server, home, capfd):
    server.will(refuse(401), call("add", {"a": 1, "b": 2}))
    send(chat, PHOTO)
    turn = chat.ask("Look", retry=True)
    controls, step = RunControls(chat.settings.server), list(turn.steps.values())[-1]
    for at, changes in [(step, Changes(chat.setup)), (None, Changes(chat.setup, "Look again"))]:
        server.bodies.clear()
        new = fork(chat.runner, "test", turn, at, changes, controls)
        assert until(lambda new=new: chat.store.last_turn(new).answered) and server.images() == [encoded(picture())]
    (home / "export.json").write_text(as_json(export_of(chat.store, "test")), encoding="utf-8")
    assert run(["import", "export.json"]) == 0
    chat.thread = capfd.readouterr().out.strip()
    assert chat.store.turns(chat.thread)[0].start.attachments == turn.start.attachments
    assert chat.ask().answered and server.images() == [encoded(picture())]


def test_middleware_reads_a_text_file_and_leaves_an_image_whole(chat, server):
    send(chat, PHOTO, ("list.txt", b"bo@example.com"), agent="create_agent", middleware=("pii", "guardrail"))
    assert server.images() == [encoded(picture())] and b"bo@example.com" not in server.bodies[-1]


def test_the_command_and_the_function(home, server, capfd):
    for name, data in (PHOTO, NOTES):
        (home / name).write_bytes(data)
    assert run(["ask", "--attach", "photo.png", "--attach", "notes.txt", "--tools", PROBES, "Look"]) == 0
    assert server.images() == [encoded(picture())] and "Café" in str(server.requests[-1])
    assert glassloop.ask("", attach=home / "photo.png", tools=[PROBES]).text == "Done."
    assert server.requests[-1]["messages"][-1]["content"][0]["text"] == "photo.png"
    (huge := home / "huge.pdf").touch()
    os.truncate(huge, 10**10)
    for name, cause in [("huge.pdf", "--max-attachment-mb"), ("gone.png", "is not a file"), (".", "is not a file")]:
        assert run(["ask", "--attach", name, "Look"]) == 2 and cause in capfd.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_text_as_windows_saves_it_is_the_same_text(encoding):
    saved, clean = "é\r\nb".encode(encoding), "é\nb".encode()
    assert from_uploads([("a.txt", saved)], Limits()) == from_uploads([("a.txt", clean)], Limits())


def test_the_bytes_say_what_a_file_is_and_a_key_in_one_is_hidden(chat):
    uploads = [("a.png", picture("JPEG")), ("b.bmp", picture("BMP")), ("scan", PDF), (".env", f"BM={KEY}".encode())]
    *binary, text = from_uploads(uploads, Limits())
    assert [block["mime_type"] for block in binary] == ["image/jpeg", "image/png", "application/pdf"]
    assert "BM=[key hidden]" in text["text"]


@pytest.mark.parametrize(
    ("uploads", "cause"),
    [
        ([NOTES] * 21, "can have 20 files"),
        ([("a.txt", b"")], "is empty"),
        ([("a.png", b"<html>Sign in</html>")], "is damaged"),
        ([("a.docx", b"PK\x03\x04\x14\0\x06\0\xff")], "a document as PDF"),
        ([("a.txt", "café".encode("cp1252"))], "as UTF-8"),
        ([("a.txt", "日本語のメモ".encode("iso2022_jp"))], "as UTF-8"),
        ([("a.txt", "Привет".encode("utf-16-le"))], "as UTF-8"),
        ([("a.dat", b"a\0bcdefghij\n")], "as UTF-8"),
    ],
)
def test_what_cannot_be_attached_is_refused_with_its_cause(uploads, cause):
    with pytest.raises(UsageError, match=cause):
        from_uploads(uploads, Limits())
