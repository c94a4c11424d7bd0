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
