import re
import subprocess
import sys
from pathlib import Path

import pytest

from glassloop.models import local

pytestmark = pytest.mark.usefixtures("hub")


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "my modèle.GGUF"
    path.write_bytes(b"GGUF and then nonsense")
    return path


def test_a_gguf_on_disk_is_ready_as_it_is(hub, file, monkeypatch):
    monkeypatch.chdir(file.parent)
    model = local.find(f"local:{file.name}")
    local.prepare(model, pytest.fail)
    assert (model.title, model.path, model.ready) == ("my modèle", file, True)
    assert not hub.requests


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("local:", "not a local model"),
        ("local:acme/tiny", "not a local model"),
        ("local:missing.gguf", "There is no file"),
        ("local:acme/tiny/../other.gguf", "There is no file"),
    ],
)
def test_a_bad_spec_names_its_cause(spec, cause):
    with pytest.raises(local.LocalModelError, match=cause):
        local.find(spec)


def put_on_disk(model):
    model.path.parent.mkdir(parents=True, exist_ok=True)
    model.path.write_bytes(b"GGUF")


def test_someone_who_has_the_earlier_default_keeps_it_and_is_offered_the_new_one():
    assert (local.find("local").title, local.upgrade_for("local")) == ("SmolLM3 3B", None)
    put_on_disk(local.find("local:smollm2"))
    assert (local.find("local").title, local.upgrade_for("local")) == ("SmolLM2 1.7B", local.DEFAULT)
    assert local.upgrade_for("local:smollm2") is None
    put_on_disk(local.DEFAULT.model.fallback)
    assert (local.find("local").title, local.upgrade_for("local")) == ("SmolLM3 3B", None)


def test_each_choice_states_its_download_memory_and_score_with_no_request(hub):
    for choice in local.CHOICES:
        assert local.find(choice.spec) is choice.model
        assert re.fullmatch(r"\d\.\d GB download, about \d GB of memory, (\d+ of \d+ .*|.*not measured)", choice.facts)
    assert not hub.requests


def test_a_web_page_saved_as_a_gguf_is_refused(file):
    file.write_text("<html>")
    with pytest.raises(local.LocalModelError, match="not a GGUF file"):
        local.find(f"local:{file}")


def test_a_gguf_that_will_not_load_is_named(file):
    with pytest.raises(local.LocalModelError, match=r"could not load .*modèle.*Try another GGUF"):
        local.serve(local.find(f"local:{file}"))


def test_a_model_must_be_prepared_before_it_is_served():
    with pytest.raises(local.LocalModelError, match="not on this machine"):
        local.serve(local.find("local"))


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, glassloop.models.local; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2], text=True).split()
    assert not {"numpy", "huggingface_hub", "langchain_core", "xllamacpp"} & set(modules)
