"""Makes small model2vec folders, and pools texts with them in plain Python."""

import json
import re
import statistics
import struct
import unicodedata

import numpy as np

TYPES = {"float32": "F32", "float16": "F16", "float64": "F64", "int8": "I8", "int64": "I64"}
BERT = {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True,
        "strip_accents": None, "lowercase": True}
SPECIAL = ["[PAD]", "[UNK]"]


def write_safetensors(path, tensors):
    header, data = {}, b""
    for name, array in tensors.items():
        header[name] = {"dtype": TYPES[array.dtype.name], "shape": array.shape,
                        "data_offsets": [len(data), len(data) + array.nbytes]}
        data += array.tobytes()
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)


def write_model2vec(folder, tokens, tensors, config=None, **tokenizer):
    """The keywords replace parts of tokenizer.json."""
    folder.mkdir(exist_ok=True)
    write_safetensors(folder / "model.safetensors", tensors)
    (folder / "config.json").write_text(json.dumps(config or {"normalize": False}))
    (folder / "tokenizer.json").write_text(json.dumps({
        "version": "1.0",
        "added_tokens": [
            {"id": tokens.index(token), "content": token, "single_word": False, "lstrip": False,
             "rstrip": False, "normalized": False, "special": True} for token in SPECIAL],
        "normalizer": BERT,
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                  "max_input_chars_per_word": 20,
                  "vocab": {token: number for number, token in enumerate(tokens)}},
        **tokenizer}))
    return folder


def _spaced(character):
    category = unicodedata.category(character)
    if character in "\t\n\r" or category[0] == "Z":
        return " "
    if category in ("Cc", "Cf", "Co", "Mn") or character == "\ufffd":
        return ""
    is_symbol = character.isascii() and not character.isalnum()
    if is_symbol or category[0] == "P" or "\u4e00" <= character <= "\u9fff":
        return f" {character} "
    return character.lower()


def _pieces(word, tokens):
    pieces, prefix = [], ""
    while word:
        fitting = [end for end in range(1, len(word) + 1) if prefix + word[:end] in tokens]
        if not fitting:
            return []
        pieces.append(prefix + word[:fitting[-1]])
        word, prefix = word[fitting[-1]:], "##"
    return pieces


def tokenize(text, tokens, most=512):
    """The tokens that model2vec averages, under the tokenizer that `write_model2vec` gives."""
    found = []
    for part in re.split(r"(\[PAD\]|\[UNK\])",
                         text[:most * int(statistics.median(map(len, tokens)))]):
        if part in SPECIAL:
            found += [part]
            continue
        for word in "".join(map(_spaced, unicodedata.normalize("NFD", part))).split():
            found += len(word) <= 20 and _pieces(word, tokens) or ["[UNK]"]
    return [token for token in found[:most] if token != "[UNK]"]


def topic_vectors(topics, dim=16, seed=1):
    """Each word's vector, which lies near those of its topic."""
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(len(topics), dim))
    return {word: (centre + 0.3 * rng.normal(size=dim)).astype(np.float32)
            for centre, words in zip(centres, topics.values()) for word in words}
