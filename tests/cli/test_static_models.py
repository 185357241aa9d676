"""A model2vec folder as a MODEL."""

import json
import random

import numpy as np
import pytest
from static_models import BERT, SPECIAL, tokenize, write_model2vec

TOKENS = SPECIAL + ("play ##ing ##s ##er un ##play ##able cafe Cafe café a ##a i ' ! $ [ ] pad "
                    "中 文 ¿ σ ᄒ ##ᅡ ##ᆫ table ##table elephant").split()
ONE_HOT = np.eye(len(TOKENS), dtype=np.float32)


def pooled(wordkiln, model, texts):
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    (wordkiln.folder / "texts.jsonl").write_text(lines)
    printed = wordkiln("vectors", model, "texts.jsonl", "--sentences").stdout
    return np.array([line.split() for line in printed.splitlines()], dtype=np.float32)


def mean_of(table, pieces):
    return table[[TOKENS.index(piece) for piece in pieces]].sum(axis=0) / max(len(pieces), 1)


# The tokens are those that model2vec 0.13 gives.
CASES = {
    "Playing, UNPLAYABLE players!": "play ##ing un ##play ##able play ##er ##s !",
    "CAFÉ cafe\u0301 İ Σ 한": "cafe cafe i σ ᄒ ##ᅡ ##ᆫ",
    "playx plays": "play ##s",
    "中文a¿a$a'a": "中 文 a ¿ a $ a ' a",
    "pl\u200bay\x00s\u00a0a\ta\x0ba": "play ##s a a ##a",
    "a[PAD]a [UNK] [pad]": "a [PAD] a [ pad ]",
    "a" * 21 + " aa": "a ##a",
    "?": "",
}


def test_texts_get_the_tokens_that_model2vec_gives_them(wordkiln):
    folder = write_model2vec(wordkiln.folder / "m", TOKENS, {"embeddings": ONE_HOT})
    expected = [mean_of(ONE_HOT, pieces.split()) for pieces in CASES.values()]
    np.testing.assert_allclose(pooled(wordkiln, folder, CASES), expected, atol=1e-5)


@pytest.mark.parametrize("most", [3, 512])
def test_random_texts_agree_with_plain_code(wordkiln, most):
    rng = random.Random(1)
    parts = [token.removeprefix("##") for token in TOKENS] + list("    \t\u00ad\u0301É\u3000x")
    texts = ["a" + "".join(rng.choices(parts, k=rng.randrange(12))) for _ in range(500)]
    folder = write_model2vec(wordkiln.folder / "m", TOKENS, {"embeddings": ONE_HOT},
                             {"max_length": most})
    expected = [mean_of(ONE_HOT, tokenize(text, TOKENS, most)) for text in texts]
    np.testing.assert_allclose(pooled(wordkiln, folder, texts), expected, atol=1e-5)


def test_a_cased_tokenizer_keeps_capitals_and_accents(wordkiln):
    folder = write_model2vec(wordkiln.folder / "m", TOKENS, {"embeddings": ONE_HOT},
                             normalizer={**BERT, "lowercase": False})
    np.testing.assert_allclose(pooled(wordkiln, folder, ["Cafe café PLAY"]),
                               [mean_of(ONE_HOT, ["Cafe", "café"])])


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int8"])
def test_shared_rows_weights_and_unit_length_survive_a_save(wordkiln, dtype):
    rng = np.random.default_rng(1)
    rows = (20 * rng.normal(size=(7, 5))).astype(dtype)
    mapping, weights = rng.integers(7, size=len(TOKENS)), rng.random(len(TOKENS))
    folder = write_model2vec(wordkiln.folder / "m", TOKENS,
                             {"embeddings": rows, "mapping": mapping, "weights": weights},
                             {"normalize": True})
    mean = mean_of(rows[mapping] * weights[:, None], ["un", "##play", "##able", "cafe"])
    unit = [mean / np.linalg.norm(mean)]
    np.testing.assert_allclose(pooled(wordkiln, folder, ["unplayable café"]), unit, atol=1e-4)
    wordkiln("quantize", folder, "small.wk")
    np.testing.assert_allclose(pooled(wordkiln, "small.wk", ["unplayable café"]), unit, atol=0.03)


def test_the_commands_for_word_vectors_open_it(wordkiln):
    table = ONE_HOT.copy()
    table[TOKENS.index("table"), TOKENS.index("cafe")] = 1
    folder = write_model2vec(wordkiln.folder / "m", TOKENS, {"embeddings": table})
    [info] = wordkiln.json("info", folder, "--json")
    assert (info["source_format"], info["words"]) == ("model2vec", len(TOKENS))
    assert "cafe" in wordkiln("neighbors", folder, "Table", "-k", 1).stdout
    wordkiln("export", folder, "m.vec", "--format", "word2vec-text")
    assert (wordkiln.folder / "m.vec").read_text().startswith(f"{len(TOKENS)} {len(TOKENS)}\n")


@pytest.mark.parametrize("part, name", [("model", "Unigram"), ("model", "BPE"),
                                        ("normalizer", "NFKC"), ("pre_tokenizer", "Metaspace")])
def test_another_tokenizer_is_refused_by_name(wordkiln, part, name):
    folder = write_model2vec(wordkiln.folder / "m", TOKENS, {"embeddings": ONE_HOT},
                             **{part: {"type": name}})
    message = wordkiln.error("info", folder)
    assert "tokenizer.json" in message and name in message and "not supported" in message


@pytest.mark.parametrize("tensors, cause", [
    ({"encoder.weight": ONE_HOT}, "not a dense static model"),
    ({"embeddings": ONE_HOT[1:]}, "a vector for each"),
    ({"embeddings": ONE_HOT, "weights": np.ones(3)}, "a vector for each"),
    ({"embeddings": ONE_HOT, "mapping": np.arange(len(TOKENS)) + 1}, "a row that it does not have"),
    ({"embeddings": np.full((len(TOKENS), 2), np.inf, np.float16)}, "not finite"),
])
def test_a_table_that_does_not_fit_is_refused(wordkiln, tensors, cause):
    assert cause in wordkiln.error("info", write_model2vec(wordkiln.folder / "m", TOKENS, tensors))


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_file_that_is_cut_short_or_missing_is_named(wordkiln, name):
    folder = write_model2vec(wordkiln.folder / "m", TOKENS, {"embeddings": ONE_HOT})
    (folder / name).write_bytes((folder / name).read_bytes()[:-3])
    assert name in wordkiln.error("info", folder)
    (folder / name).unlink()
    assert name in wordkiln.error("info", folder)
