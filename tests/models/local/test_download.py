import errno
import json
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import gguf
import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy

from glassloop.models import local
from glassloop.models.local.catalog import Conversion, cache_folder

MB = 2**20
WEIGHTS = b"GGUF" + random.Random(0).randbytes(10 * MB)


@pytest.fixture
def model(hub):
    hub.files["q4/tiny.gguf"] = WEIGHTS
    return local.find("local:acme/tiny/q4/tiny.gguf")


def prepare(model):
    reports = []
    local.prepare(model, reports.append)
    return reports


def starts(hub):
    return [start for method, _, start in hub.requests if method == "GET"]


def interrupt(hub, model):
    hub.tamper = lambda body: body[: 5 * MB]
    with pytest.raises(local.LocalModelError, match="carries on from where it stopped"):
        prepare(model)
    hub.tamper = bytes


def disk_full(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_the_size_is_known_before_anything_is_downloaded(hub, model):
    assert local.download_size(model) == len(WEIGHTS)
    assert not starts(hub)
    assert not model.ready


def test_the_default_model_states_its_size_with_no_request(hub):
    assert round(local.download_size(local.find("local")) / 1e9, 1) == 1.9
    assert not hub.requests


def test_a_gguf_is_downloaded_once_with_progress(hub, model):
    done = [report.done for report in prepare(model)]
    assert model.path.read_bytes() == WEIGHTS
    assert done == sorted(done)
    assert (done[0], done[-1]) == (0, len(WEIGHTS))
    assert starts(hub) == [0]

    hub.requests.clear()
    assert prepare(model) == []
    assert local.download_size(model) == len(WEIGHTS)
    assert not hub.requests


def test_the_hub_gets_no_request_but_for_the_file(hub, model):
    prepare(model)
    assert {name for _, name, _ in hub.requests} == {"q4/tiny.gguf"}


def test_an_interrupted_download_carries_on(hub, model):
    interrupt(hub, model)
    assert not model.ready
    prepare(model)
    assert model.path.read_bytes() == WEIGHTS
    assert starts(hub) == [0, 4 * MB]


def test_a_server_that_ignores_ranges_still_gives_a_whole_file(hub, model):
    interrupt(hub, model)
    hub.ranges = False
    prepare(model)
    assert model.path.read_bytes() == WEIGHTS


def test_a_damaged_download_is_thrown_away(hub, model):
    hub.tamper = lambda body: body[::-1]
    with pytest.raises(local.LocalModelError, match="damaged"):
        prepare(model)
    hub.tamper = bytes
    prepare(model)
    assert model.path.read_bytes() == WEIGHTS


def test_too_little_space_is_refused_before_the_download(hub, model, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=MB))
    with pytest.raises(local.LocalModelError, match="Free some space"):
        prepare(model)
    assert not starts(hub)


def test_a_disk_that_fills_up_keeps_the_download(hub, model, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", disk_full)
        with pytest.raises(local.LocalModelError, match="disk filled up"):
            prepare(model)
    assert not model.ready
    prepare(model)
    assert model.path.read_bytes() == WEIGHTS
    assert starts(hub) == [0]


def test_two_at_once_share_one_download(hub, model):
    with ThreadPoolExecutor() as pool:
        list(pool.map(prepare, [model, model]))
    assert model.ready
    assert starts(hub) == [0]


def test_a_file_that_the_hub_lacks_is_named(hub):
    with pytest.raises(local.LocalModelError, match=r"typo from acme/tiny \(HTTP 404\)"):
        prepare(local.find("local:acme/tiny/typo.gguf"))


def test_offline_it_says_to_check_the_connection(hub, model):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(local.LocalModelError, match="Check the connection"):
        prepare(model)


UP = np.random.default_rng(0).uniform(-1, 1, (64, 32)).astype(ml_dtypes.bfloat16)


@pytest.fixture
def convertible(hub):
    config = dict.fromkeys(["num_hidden_layers", "num_attention_heads", "num_key_value_heads", "eos_token_id"], 1)
    config |= {"hidden_size": 32, "intermediate_size": 64, "max_position_embeddings": 128, "bos_token_id": 0}
    config |= {"rms_norm_eps": 1e-5, "rope_theta": 1e4, "model_type": "smollm3"}
    added = [{"id": 3, "content": "<end>", "special": True}, {"id": 4, "content": "<tool_call>", "special": False}]
    tokenizer = {"model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": [["a", "b"]]}, "added_tokens": added}
    hub.files["config.json"] = json.dumps(config).encode()
    hub.files["tokenizer.json"] = json.dumps(tokenizer).encode()
    hub.files["1.safetensors"] = safetensors.numpy.save({"model.layers.0.mlp.up_proj.weight": UP})
    hub.files["2.safetensors"] = safetensors.numpy.save({"model.norm.weight": UP[0]})
    conversion = Conversion("Q4_0", "smollm", size=MB, weights=("1.safetensors", "2.safetensors"))
    return local.LocalModel("Tiny", "tiny.gguf", "acme/tiny", size=6_170_000_000, conversion=conversion)


@pytest.fixture
def with_fallback(convertible):
    return local.LocalModel("Tiny", "ready.gguf", "acme/ready", fallback=convertible)


def test_the_ready_file_is_preferred_to_a_conversion(hub, with_fallback):
    hub.files["ready.gguf"] = WEIGHTS
    prepare(with_fallback)
    assert with_fallback.path.read_bytes() == WEIGHTS
    assert {name for _, name, _ in hub.requests} == {"ready.gguf"}


def test_a_refused_file_is_replaced_by_the_publishers_weights_whose_size_is_stated_first(hub, with_fallback):
    hub.refusal = 403
    assert local.source_of(with_fallback) is with_fallback.fallback
    assert not starts(hub)
    assert "the publisher's weights (6.2 GB)" in prepare(with_fallback)[0].stage
    assert with_fallback.ready
    assert with_fallback.path == with_fallback.fallback.path


def test_a_hub_that_is_down_is_no_reason_for_the_larger_download(hub, with_fallback):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(local.LocalModelError, match="Check the connection"):
        local.source_of(with_fallback)


def test_safetensors_become_a_quantised_gguf(convertible):
    assert list(dict.fromkeys(report.stage for report in prepare(convertible))) == ["Downloading", "Converting"]
    reader = gguf.GGUFReader(convertible.path)
    tensor, from_second_file = reader.tensors
    assert from_second_file.name == "output_norm.weight"
    assert reader.fields["general.architecture"].contents() == "smollm3"
    assert reader.fields["tokenizer.ggml.merges"].contents() == ["a b"]
    assert reader.fields["tokenizer.ggml.tokens"].contents() == ["a", "b", "ab", "<end>", "<tool_call>"]
    added = [gguf.TokenType.CONTROL, gguf.TokenType.USER_DEFINED]
    assert reader.fields["tokenizer.ggml.token_type"].contents()[3:] == added
    assert (tensor.name, tensor.tensor_type.name) == ("blk.0.ffn_up.weight", "Q4_0")
    assert np.allclose(gguf.dequantize(tensor.data, tensor.tensor_type), UP.astype(np.float32), atol=1 / 8)


def test_a_conversion_that_fills_the_disk_leaves_nothing_and_needs_no_new_download(hub, convertible, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(gguf.GGUFWriter, "write_tensors_to_file", disk_full)
        with pytest.raises(local.LocalModelError, match="disk filled up"):
            prepare(convertible)
    assert not list(cache_folder().glob("tiny.*"))
    hub.requests.clear()
    prepare(convertible)
    assert convertible.ready
    assert not hub.requests
