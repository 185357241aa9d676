"""The quantize command, on each kind of model."""

import math
import re

import pytest

from fasttext_support import assert_same_predictions, fasttext, varied_lines, write_labelled
from support import TOPICS, Program

CLASSIFIERS = {
    "linear": ("--head", "linear", "--loss", "softmax"),
    "low rank": ("--head", "low_rank", "--loss", "softmax", "--dim", 20),
    "label tree": ("--head", "linear", "--loss", "hsigmoid"),
    "fasttext": ("--compatible", "fasttext", "--buckets", 20000),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("quantize")
    write_labelled(path / "train.txt", splits=4)
    write_labelled(path / "test.txt", lines=300, seed=9, splits=4)
    for name, flags in CLASSIFIERS.items():
        Program(path)("train", "--model", "classifier", "-i", "train.txt", "-o", f"{name}.wk",
                      "--threads", 1, "--epochs", 20, *flags)
    return path


def vectors_of(wordkiln, model, words):
    lines = wordkiln("vectors", model, stdin="\n".join(words)).stdout.splitlines()
    return [[float(number) for number in line.split()[1:]] for line in lines]


def worst_error(wordkiln, model, original, words):
    return max(math.dist(new, old) / math.hypot(*old) for new, old in
               zip(*(vectors_of(wordkiln, each, words) for each in (model, original)), strict=True))


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("flags", [(), ("--method", "pq"), ("--max-size", "30kB")])
def test_classifiers_shrink_and_stay_accurate(wordkiln, folder, tmp_path, name, flags):
    model = folder / f"{name}.wk"
    wordkiln("quantize", model, "small.wk", *flags)
    limit = 30_000 if "--max-size" in flags else 0.7 * model.stat().st_size
    assert (tmp_path / "small.wk").stat().st_size <= limit
    before, after = (wordkiln.json("eval", each, folder / "test.txt", "--json")[0]["precision_at_1"]
                     for each in (model, "small.wk"))
    assert before > 0.9 and after > before - 0.03


def test_the_smallest_size_that_it_names_can_be_met(wordkiln, folder, tmp_path):
    quantize = ("quantize", folder / "linear.wk", "small.wk", "--max-size")
    smallest = int(re.search(r"smallest size is (\d+) bytes", wordkiln.error(*quantize, 100))[1])
    assert not (tmp_path / "small.wk").exists()
    wordkiln.error(*quantize, smallest - 1)
    wordkiln(*quantize, smallest)
    assert (tmp_path / "small.wk").stat().st_size == smallest
    assert wordkiln("predict", "small.wk", stdin="oak\n").stdout.count("\n") == 1


@pytest.mark.parametrize("flags", [(), ("--piece-width", 3), ("--max-size", "50kB")])
def test_fasttext_reads_our_ftz(wordkiln, folder, tmp_path, flags):
    for name in ("small.ftz", "small.wk"):
        wordkiln("quantize", folder / "fasttext.wk", name, *flags)
    wordkiln("export", "small.wk", "exported.ftz", "--format", "fasttext")
    texts = varied_lines(200)
    for ours, theirs in (("small.ftz", "small.ftz"), ("small.wk", "exported.ftz")):
        assert_same_predictions(
            wordkiln("predict", ours, "-k", "all", "--format", "fasttext", stdin=texts).stdout,
            fasttext("predict-prob", tmp_path / theirs, "-", -1, stdin=texts))
    assert "--max-size" not in flags or (tmp_path / "small.ftz").stat().st_size <= 50_000


@pytest.mark.parametrize("method", ["int8", "pq"])
def test_three_rows(wordkiln, tmp_path, method):
    (tmp_path / "v.txt").write_text("a 1 2 3\nb -0.001 0 0.002\nc 0 0 0\n")
    wordkiln("quantize", "v.txt", "small.wk", "--method", method)
    assert worst_error(wordkiln, "small.wk", "v.txt", "ab") < 0.01
    assert vectors_of(wordkiln, "small.wk", "c") == [[0, 0, 0]]


def test_known_words_keep_their_vectors_when_buckets_go(wordkiln, corpus):
    wordkiln("train", "-i", corpus, "-o", "v.wk", "--dim", 12, "--char-ngrams", "3-5",
             "--subsample", 0, "--epochs", 1)
    wordkiln("quantize", "v.wk", "small.wk", "--keep", 150)
    [info] = wordkiln.json("info", "small.wk", "--json")
    assert info["tensors"]["input.codes"]["shape"] == [150, 12]
    assert worst_error(wordkiln, "small.wk", "v.wk", TOPICS["trees"]) < 0.02


def test_a_next_word_model_keeps_its_words(wordkiln, corpus):
    wordkiln("train", "--model", "lm", "-i", corpus, "-o", "lm.wk", "--epochs", 1, "--dim", 16)
    wordkiln("quantize", "lm.wk", "small.wk")
    before, after = (wordkiln.json("eval", model, corpus, "--json")[0]["perplexity"]
                     for model in ("lm.wk", "small.wk"))
    assert after == pytest.approx(before, rel=0.01)
    assert "--keep" in wordkiln.error("quantize", "lm.wk", "small.wk", "--keep", 5, status=2)


def test_threads_do_not_change_the_file(wordkiln, folder, tmp_path):
    for threads in (1, 3):
        wordkiln("quantize", folder / "linear.wk", f"{threads}.wk", "--method", "pq",
                 "--threads", threads)
    assert (tmp_path / "1.wk").read_bytes() == (tmp_path / "3.wk").read_bytes()


def test_wrong_flags(wordkiln, embedding):
    assert "2MB" in wordkiln.error("quantize", embedding, "s.wk", "--max-size", "big", status=2)
    assert "only a classifier" in wordkiln.error("quantize", embedding, "s.ftz")
    wordkiln.error("quantize", embedding, embedding, status=2)
