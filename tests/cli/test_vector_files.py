"""Opening other programs' files of vectors, and exporting to them."""

import gzip
import json
import lzma
import pickle
import re
import struct
import subprocess
import tarfile

import numpy as np
import pytest

from vector_files import binary_vectors, parse_vectors, random_vectors, text_vectors

ROWS = {"oak": [0.5, -1.25, 2.0], "10\u00a0kg": [1.0, 0.0, 0.125], "1990": [3.0, 4.0, -0.75],
        "caf\udce9": [0.25, 8.0, 1.5]}
TEXT = text_vectors(ROWS)
GLOVE = text_vectors(ROWS, header=False)
BINARY = binary_vectors(ROWS)


def contents(wordkiln, model, *flags):
    return parse_vectors(wordkiln("export", model, "-", "--format", "glove", *flags).stdout)


def saved(tmp_path, data, name="vectors"):
    (tmp_path / name).write_bytes(data)
    return name


@pytest.mark.parametrize("data", [
    TEXT, GLOVE, BINARY, binary_vectors(ROWS, ending=b""),
    TEXT.replace(b"\n", b" \n"), TEXT.replace(b"\n", b"\r\n"), TEXT.replace(b"\n", b"\r"),
    TEXT[:-1], b"\xef\xbb\xbf" + TEXT, b"\xef\xbb\xbf" + GLOVE, GLOVE.replace(b"\n", b"\n\n"),
    GLOVE.replace(b" ", b"\t"), TEXT.replace(b"0.5", b"5E-1").replace(b" 0.0", b" 1e-60"),
    TEXT + b"ignored 1 2 3\n", BINARY + b"ignored", GLOVE + b"oak 9 9 9\n",
    gzip.compress(BINARY), lzma.compress(GLOVE),
], ids=lambda _: "")
def test_every_way_of_saving_vectors_gives_the_same_ones(wordkiln, tmp_path, data):
    assert list(contents(wordkiln, saved(tmp_path, data)).items()) == list(ROWS.items())


@pytest.mark.parametrize("data, message", [
    (b"", "empty"),
    (b"plain words here\n", "not a model"),
    (TEXT.replace(b"4 3", b"4 5"),
     "vectors:2: 'oak' has 3 numbers, but the vectors' dimension is 5"),
    (TEXT.replace(b"4 3", b"4 2"),
     "vectors:2: 'oak' has 3 numbers, but the vectors' dimension is 2"),
    (GLOVE + b"elm 1 2\n", "vectors:5: 'elm' has 2 numbers"),
    (BINARY.replace(b"4 3", b"4 2", 1), "dimension 2, but the vectors have 3"),
    (BINARY.replace(b"4 3", b"4 300", 1), "dimension 300, but the vectors have 3"),
    (TEXT.replace(b"4 3", b"5 3"), "promises 5 words, but the file ends after 4"),
    (BINARY[:-3], "promises 4 words, but the file ends after 3"),
    (b"99999999999999 3\noak 1 2 3\n", "ends after 1"),
    (b"1 99999999999\noak 1\n", "limits"),
    (TEXT.replace(b"2.0", b"nan"), "vectors:2: 'nan' is not a finite number"),
    (TEXT.replace(b"0.5", b"0,5"), "'0,5' is not a finite number"),
    (TEXT.replace(b"8.0", b"1e60"), "'1e60' is not a finite number"),
    (binary_vectors({"oak": [1, np.inf]}), "'oak' is not finite"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_faulty_file_of_vectors_is_refused(wordkiln, tmp_path, data, message):
    assert message in wordkiln.error("info", saved(tmp_path, data))


def test_two_integers_are_a_header_unless_the_user_says_otherwise(wordkiln, tmp_path):
    model = saved(tmp_path, b"2 1\noak 5\nelm 6\n")
    assert contents(wordkiln, model) == {"oak": [5], "elm": [6]}
    assert contents(wordkiln, model, "--no-header") == {"2": [1], "oak": [5], "elm": [6]}


def test_a_word_with_spaces_is_read_and_exported_only_where_it_fits(wordkiln, tmp_path):
    model = saved(tmp_path, b"oak 1 2\n. . . 3 4\n")
    assert "'. . .'" in wordkiln.error("export", model, "out", "--format", "word2vec")
    assert not (tmp_path / "out").exists()
    assert contents(wordkiln, model, "--space-as", "_") == {"oak": [1, 2], "._._.": [3, 4]}
    clash = saved(tmp_path, b"a_b 1 2\na b 3 4\n")
    assert "both" in wordkiln.error("export", clash, "-", "--format", "glove", "--space-as", "_")


def wk_table(path, name):
    """Reads a table as any safetensors library would."""
    data = path.read_bytes()
    start = 8 + struct.unpack_from("<Q", data)[0]
    entry = json.loads(data[8:start])[name]
    begin, end = entry["data_offsets"]
    return np.frombuffer(data[start + begin:start + end], "<f4").reshape(entry["shape"])


@pytest.mark.parametrize("name, out", [("word2vec", "v.bin"), ("word2vec-text", "v.txt.gz"),
                                       ("glove", "v.txt")])
def test_gensim_loads_the_exports(wordkiln, embedding, tmp_path, name, out):
    models = pytest.importorskip("gensim.models")
    wordkiln("export", embedding, out, "--format", name)
    loaded = models.KeyedVectors.load_word2vec_format(
        str(tmp_path / out), binary=name == "word2vec", no_header=name == "glove")
    assert loaded.index_to_key == list(contents(wordkiln, embedding))
    assert np.array_equal(loaded.vectors, wk_table(embedding, "input"))


@pytest.mark.parametrize("table", ["input", "output"])
def test_npy_holds_either_table(wordkiln, embedding, tmp_path, table):
    wordkiln("export", embedding, "v.npy", "--format", "npy", "--vectors", table)
    assert np.array_equal(np.load(tmp_path / "v.npy"), wk_table(embedding, table))
    assert (tmp_path / "v_words.txt").read_text().split() == list(contents(wordkiln, embedding))


def test_the_projector_gets_a_visible_line_for_every_word(wordkiln, tmp_path):
    rows = {"a\tb": [1, 2], "\u00a0": [3, 4], "caf\udce9": [5, 6]}
    wordkiln("export", saved(tmp_path, binary_vectors(rows)), "p", "--format", "projector")
    assert (tmp_path / "p_tensor.tsv").read_text() == "1\t2\n3\t4\n5\t6\n"
    assert (tmp_path / "p_metadata.tsv").read_text("utf-8") == 'a\\tb\n"\u00a0"\ncaf\\xE9\n'


def test_export_refuses_what_it_cannot_do(wordkiln, corpus, tmp_path):
    model = saved(tmp_path, TEXT)
    wordkiln.error("export", model, model, "--format", "glove", status=2)
    assert (tmp_path / model).read_bytes() == TEXT
    output_table = ["out", "--format", "npy", "--vectors", "output"]
    assert "no output vectors" in wordkiln.error("export", model, *output_table)
    wordkiln("train", "-i", corpus, "-o", "tree.wk", "--loss", "hsigmoid", "--epochs", 1)
    assert "tree nodes" in wordkiln.error("export", "tree.wk", *output_table)


def test_align_to_undoes_a_rotation_whatever_the_order_of_the_words(wordkiln, tmp_path):
    old = random_vectors([f"w{i}" for i in range(60)], 8)
    rotation = np.linalg.qr(np.random.default_rng(2).normal(size=(8, 8)))[0]
    new = {word: old[word] @ rotation for word in reversed(old)}
    del old["w7"]
    saved(tmp_path, binary_vectors(old), "old")
    aligned = contents(wordkiln, saved(tmp_path, binary_vectors(new)), "--align-to", "old")
    assert np.allclose([aligned[word] for word in old], list(old.values()), atol=1e-4)
    assert np.allclose(aligned["w7"], new["w7"] @ rotation.T, atol=1e-4)

    for other, message in ({"w1": [1, 2]}, "dimension 2"), ({"x": [1] * 8}, "share no word"):
        saved(tmp_path, text_vectors(other), "old")
        assert message in wordkiln.error("export", "vectors", "out", "--format", "npy",
                                         "--align-to", "old")


@pytest.mark.parametrize("word", ["", "\t", " ", ". . .", "10 at"])
@pytest.mark.parametrize("header, place", [("3 2\n", 0), ("3 2\n", 1), ("", 0), ("", 2)])
def test_an_odd_word_may_stand_anywhere(wordkiln, tmp_path, word, header, place):
    rows = ["oak 1 2\n", "elm 3 4\n"]
    rows.insert(place, f"{word} 0.5 6\n")
    found = contents(wordkiln, saved(tmp_path, "".join([header, *rows]).encode()),
                     "--space-as", "_")
    assert found == {"oak": [1, 2], "elm": [3, 4], re.sub(r"\s|^$", "_", word): [0.5, 6]}


def test_the_advice_for_a_wrong_count_works(wordkiln, tmp_path):
    model = saved(tmp_path, TEXT.replace(b"4 3", b"2000000 3"))
    advice = wordkiln.error("info", model).split(" with ")[-1]
    subprocess.run(f"{advice} {model}", shell=True, cwd=tmp_path, check=True)
    assert contents(wordkiln, model) == ROWS


@pytest.mark.parametrize("data, advice", [
    (b"PK\x03\x04\x14\0", "unzip"),
    (pickle.dumps({"oak": [1.0]}), "save_word2vec_format"),
    (gzip.compress(tarfile.TarInfo("v.txt").tobuf()), "unpack"),
    (b"version https://git-lfs.github.com/spec/v1\noid sha256:1\nsize 12\n", "git lfs pull"),
])
def test_what_is_mistaken_for_a_model_is_named(wordkiln, tmp_path, data, advice):
    assert advice in wordkiln.error("info", saved(tmp_path, data))


@pytest.mark.parametrize("old", ["old.wk", "old.bin"])
def test_align_to_turns_both_tables_alike(wordkiln, tmp_path, corpus, embedding, old):
    wordkiln("train", "-i", corpus, "-o", "old.wk", "--dim", 24, "--subsample", 0, "--seed", 2)
    wordkiln("export", "old.wk", "old.bin", "--format", "word2vec")

    def products(*flags):
        for table in ("input", "output"):
            wordkiln("export", embedding, f"{table}.npy", "--format", "npy", "--vectors", table,
                     *flags)
        return np.load(tmp_path / "input.npy") @ np.load(tmp_path / "output.npy").T

    assert np.allclose(products("--align-to", old), products(), atol=1e-3)
