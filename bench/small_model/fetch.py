"""Fetches SmolLM2-135M-Instruct and writes it as GGUF, for `bench.model_wire`: `fetch.py FILE`.

It needs the packages `gguf` and `huggingface_hub`. llama.cpp's own converter needs PyTorch.
"""

import json
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

# By name, because the project's own environment, where types are checked, has none of them.
gguf, hub, numpy = map(import_module, ("gguf", "huggingface_hub", "numpy"))

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def _fetch(name: str) -> bytes:
    return Path(hub.hf_hub_download(MODEL, name)).read_bytes()


def _add_shape(writer: Any, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_tokenizer(writer: Any, config: dict[str, Any]) -> None:
    tokenizer = json.loads(_fetch("tokenizer.json"))
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types(
        [kinds.CONTROL if n in special else kinds.NORMAL for n in range(len(ids))]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _tensors(config: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    content = _fetch("model.safetensors")
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    header.pop("__metadata__", None)
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, entry in header.items():
        first, last = entry["data_offsets"]
        # A bfloat16 is the upper half of a float32.
        halves = numpy.frombuffer(content[start + first : start + last], numpy.uint16)
        values = (halves.astype(numpy.uint32) << 16).view(numpy.float32).reshape(entry["shape"])
        if heads := rotated.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows, not a head's two halves.
            paired = values.reshape(heads, 2, len(values) // heads // 2, -1).swapaxes(1, 2)
            values = paired.reshape(values.shape)
        yield name, values


def main() -> None:
    config = json.loads(_fetch("config.json"))
    writer = gguf.GGUFWriter(sys.argv[1], "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, values in _tensors(config):
        kind = gguf.GGMLQuantizationType["Q8_0" if values.ndim == 2 else "F32"]
        known_as = names.get_name(name, try_suffixes=(".weight",))
        writer.add_tensor(known_as, gguf.quants.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
