"""Settings come from flags, then the environment, then `.env`, however that file was saved."""

import os

import pytest

from glassloop.cli import parse
from glassloop.config.env_file import read_env_file
from glassloop.config.errors import UsageError
from glassloop.config.model_spec import DEFAULT_OPENAI
from glassloop.config.settings import load_settings

CLEAN = "OPENAI_API_KEY=sk-private\nGLASSLOOP_MODEL=openai:llama3:8b\n"


def model(*flags):
    return load_settings(parse(["ask", "Go", *flags])).setup.model


def test_a_flag_beats_the_environment_which_beats_the_file(home):
    (home / ".env").write_text("GLASSLOOP_MODEL=openai:file\n")
    assert model("--model", "openai:flag") == "openai:flag"
    assert model() == "openai:scripted"
    os.environ["GLASSLOOP_MODEL"] = ""
    assert model() == "openai:file"


def test_with_no_model_named_a_key_selects_openai(home):
    del os.environ["GLASSLOOP_MODEL"]
    assert model() == DEFAULT_OPENAI
    del os.environ["OPENAI_API_KEY"]
    (home / ".env").write_text("OPENAI_API_KEY=\n")
    assert model() == "local"


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.strip(),
        CLEAN.replace("=", " = ").replace("\n", "  \n\n  "),
        CLEAN.replace("\n", "\u00a0\n"),
        CLEAN.replace("=", '="').replace("\n", '" # café\n'),
        "".join(f"export {line}\n" for line in CLEAN.splitlines()),
        "# OPENAI_API_KEY=old\nOPENAI_BASE_URL=\n" + CLEAN,
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (file := tmp_path / ".env").write_bytes(saved.encode())
    assert read_env_file(file) == {"OPENAI_API_KEY": "sk-private", "GLASSLOOP_MODEL": "openai:llama3:8b"}


@pytest.mark.parametrize(
    ("saved", "told"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("utf-16-le"), "not UTF-8"),
        (b"A=1\n\nOPENAI_API_KEY: sk-private\n", "line 3 is not NAME=value"),
        (b"sk-private\n", "line 1 is not NAME=value"),
        (b"set OPENAI_API_KEY=sk-private\n", "line 1 is not NAME=value"),
        (b'$env:OPENAI_API_KEY="sk-private"\n', "line 1 is not NAME=value"),
        (b'OPENAI_API_KEY="sk-private\n', "line 1 is not NAME=value"),
        ("OPENAI_API_KEY=\u201csk-private\u201d\n".encode(), "curly quotes"),
        ("\u200bOPENAI_API_KEY=sk-private\n".encode(), "line 1 is not NAME=value"),
    ],
)
def test_a_file_that_makes_no_sense_is_refused_without_showing_its_key(tmp_path, saved, told):
    (file := tmp_path / ".env").write_bytes(saved)
    with pytest.raises(UsageError, match=told) as refusal:
        read_env_file(file)
    assert "sk-private" not in str(refusal.value)
