"""Usage: convert.py NAME OUT. Downloads a SmolLM2 model from the hub, and writes it as an 8-bit GGUF file."""

import json
import os
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, HFValidationError

Q8_0 = gguf.GGMLQuantizationType.Q8_0


def download_json(name, file):
    return json.loads(Path(hf_hub_download(name, file)).read_bytes())


def is_smollm2(config, tokenizer):
    """Another model would convert without an error, and then write nonsense."""
    steps = [step["type"] for step in (tokenizer["pre_tokenizer"] or {}).get("pretokenizers", [])]
    plain_llama = config.get("model_type") == "llama" and not config.get("rope_scaling")
    return plain_llama and config.get("torch_dtype") == "bfloat16" and steps == ["Digits", "ByteLevel"]


def read_tensors(path):
    """NumPy has no bfloat16, which is the upper half of a float32."""
    data = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(bytes(data[8:start]))
    header.pop("__metadata__", None)
    for name, entry in header.items():
        begin, end = entry["data_offsets"]
        halves = data[start + begin : start + end].view("<u2")
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def interleave(weights, heads):
    """Rotary embeddings pair the two halves of a head in Transformers, and neighbouring rows in llama.cpp."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_shape(writer, config):
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer, config, tokenizer, template):
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(template)


def add_weights(writer, config, path):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for source, weights in read_tensors(path):
        name = names.get_name(source, try_suffixes=(".weight",))
        if heads := rotated.get(source.split(".")[-2]):
            weights = interleave(weights, heads)
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, Q8_0), raw_dtype=Q8_0)


def convert(name, out):
    config = download_json(name, "config.json")
    tokenizer = download_json(name, "tokenizer.json")
    template = download_json(name, "tokenizer_config.json").get("chat_template")
    if not template or not is_smollm2(config, tokenizer):
        sys.exit(f"{name} is not a SmolLM2 Instruct model, the only kind that is converted here.")
    partial = out.with_suffix(f".{os.getpid()}.partial")
    writer = gguf.GGUFWriter(partial, "llama")
    writer.add_name(name)
    add_shape(writer, config)
    add_tokenizer(writer, config, tokenizer, template)
    add_weights(writer, config, hf_hub_download(name, "model.safetensors"))
    out.parent.mkdir(parents=True, exist_ok=True)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        partial.replace(out)
    finally:
        partial.unlink(missing_ok=True)


if __name__ == "__main__":
    try:
        convert(sys.argv[1], Path(sys.argv[2]))
    except (EntryNotFoundError, HfHubHTTPError, HFValidationError) as error:
        sys.exit(f"Could not download {sys.argv[1]}: {error}")
