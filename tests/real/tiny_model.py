"""Writes a two-layer llama with random weights: tiny_model.py FILE [TENSOR to plant a NaN in]."""

import sys

import gguf
import numpy as np

WIDTH, HIDDEN, HEADS, LAYERS = 64, 128, 2, 2
TOKENS = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
LAYER = {
    "attn_norm": (WIDTH,),
    **dict.fromkeys(("attn_q", "attn_k", "attn_v", "attn_output"), (WIDTH, WIDTH)),
    "ffn_norm": (WIDTH,),
    "ffn_gate": (HIDDEN, WIDTH),
    "ffn_up": (HIDDEN, WIDTH),
    "ffn_down": (WIDTH, HIDDEN),
}
TENSORS = {
    "token_embd": (len(TOKENS), WIDTH),
    "output_norm": (WIDTH,),
    "output": (len(TOKENS), WIDTH),
    **{f"blk.{layer}.{name}": shape for layer in range(LAYERS) for name, shape in LAYER.items()},
}


def main(path: str, poisoned: str = "") -> None:
    model = gguf.GGUFWriter(path, "llama")
    model.add_context_length(256)
    model.add_embedding_length(WIDTH)
    model.add_feed_forward_length(HIDDEN)
    model.add_block_count(LAYERS)
    model.add_head_count(HEADS)
    model.add_layer_norm_rms_eps(1e-5)
    model.add_tokenizer_model("llama")
    model.add_token_list(TOKENS)
    model.add_token_types(
        [gguf.TokenType.UNKNOWN, *[gguf.TokenType.CONTROL] * 2, *[gguf.TokenType.BYTE] * 256]
    )
    random = np.random.default_rng(1)
    for name, shape in TENSORS.items():
        weights = random.normal(1 if len(shape) == 1 else 0, 0.1, shape).astype(np.float32)
        if name == poisoned:
            weights.flat[37] = np.nan
        model.add_tensor(f"{name}.weight", weights)
    model.write_header_to_file()
    model.write_kv_data_to_file()
    model.write_tensors_to_file()
    model.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
