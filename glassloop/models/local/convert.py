"""Turn the safetensors of a Llama or SmolLM3 network into a quantised GGUF file, without torch."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 (teaches numpy the bfloat16 type)
import numpy as np
from gguf import GGMLQuantizationType as Kind
from gguf import TokenType
from numpy.typing import NDArray
from safetensors import safe_open

from .catalog import Conversion, Progress


def convert(source: Path, target: Path, conversion: Conversion, report: Callable[[Progress], None]) -> None:
    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, config["model_type"])
    describe_network(writer, config)
    describe_tokenizer(writer, config, json.loads((source / "tokenizer.json").read_bytes()), conversion.pre_tokenizer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    files = [source / name for name in conversion.weights]
    done, total = 0, sum(file.stat().st_size for file in files)
    for name, weights in tensors_in(files):
        report(Progress("Converting", done, total))
        done += weights.nbytes
        if heads := rotary_heads.get(name.split(".")[-2]):
            weights = interleave(weights, heads)
        kind = storage(name, weights, conversion)
        packed = gguf.quantize(weights.astype(np.float32), kind)
        writer.add_tensor(names[name.removesuffix(".weight")] + ".weight", packed, raw_dtype=kind)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()
    report(Progress("Converting", total, total))


def tensors_in(files: list[Path]) -> Iterator[tuple[str, NDArray[Any]]]:
    for file in files:
        with safe_open(file, framework="numpy") as tensors:
            for name in tensors.keys():  # noqa: SIM118 (not a dict)
                yield name, tensors.get_tensor(name)


def storage(name: str, weights: NDArray[Any], conversion: Conversion) -> Kind:
    if weights.ndim == 1:
        return Kind.F32
    # The embeddings also score the next token, so they lose most from coarse rounding.
    return Kind.Q8_0 if "embed_tokens" in name else Kind[conversion.quantisation]


def interleave(weights: NDArray[Any], heads: int) -> NDArray[Any]:
    """Transformers rotates each head's first half with its second; llama.cpp rotates neighbouring rows."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def describe_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any], pre: str) -> None:
    added = tokenizer["added_tokens"]
    vocabulary = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(vocabulary, key=vocabulary.get)
    # A control token is left out of the reply. A user-defined one, such as <tool_call>, stays in it to be parsed.
    types = {token["content"]: TokenType.CONTROL if token["special"] else TokenType.USER_DEFINED for token in added}
    merges = [merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre)
    writer.add_token_list(tokens)
    writer.add_token_types([types.get(token, TokenType.NORMAL) for token in tokens])
    writer.add_token_merges(merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
