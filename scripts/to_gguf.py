"""Writes a SmolLM2 model for llama.cpp. Usage: to_gguf.py MODEL FILE"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download


def read(name: str) -> bytes:
    return Path(hf_hub_download(sys.argv[1], name)).read_bytes()


config, tokenizer, chat = (json.loads(read(f"{name}.json")) for name in ("config", "tokenizer", "tokenizer_config"))
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
writer = gguf.GGUFWriter(sys.argv[2], "llama")
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_block_count(config["num_hidden_layers"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads["q_proj"])
writer.add_head_count_kv(heads["k_proj"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])

vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
tokens = sorted(vocabulary, key=vocabulary.get)
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_chat_template(chat["chat_template"])

weights, names = read("model.safetensors"), gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
start = 8 + int.from_bytes(weights[:8], "little")
for name, place in json.loads(weights[8:start]).items():
    if "shape" in place:
        first, end = (start + offset for offset in place["data_offsets"])
        tensor = (np.frombuffer(weights[first:end], np.uint16).astype(np.uint32) << 16).view(
            np.float32
        )  # from bfloat16
        tensor = tensor.reshape(place["shape"])
        if count := heads.get(name.split(".")[-2]):  # llama.cpp pairs the rotated dimensions otherwise
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        writer.add_tensor(
            names.get_name(name, (".weight",)), tensor.astype(np.float16 if tensor.ndim > 1 else np.float32)
        )
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
