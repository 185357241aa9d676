"""fastText's files, both ways, against the real fastText and gensim."""

import shutil
import struct

import pytest

from fasttext_support import (FEATURES, LOSSES, assert_same_predictions, assert_same_vectors,
                              fasttext, train_with_fasttext, varied_lines, write_labelled)
from support import TOPICS

WORDS = "oak\nviolin\noaks\nnaïve\n語\n</s>\n"
TEXTS = varied_lines(400)


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    return write_labelled(tmp_path_factory.mktemp("labelled") / "train.txt", splits=4)


@pytest.fixture(scope="module", params=LOSSES)
def classifier(request, labelled):
    return train_with_fasttext("supervised", labelled, labelled.with_name(request.param),
                               "-loss", request.param, "-lr", 1, "-epoch", 10, *FEATURES)


@pytest.fixture(scope="module")
def vectors(corpus, tmp_path_factory):
    return train_with_fasttext("skipgram", corpus, tmp_path_factory.mktemp("vectors") / "v",
                               "-dim", 9, "-bucket", 500, "-epoch", 1, "-t", 1)


def compare_predictions(wordkiln, ours, theirs, k=-1, threshold=0):
    printed = wordkiln("predict", ours, "-k", k, "--threshold", threshold, "--format", "fasttext",
                       stdin=TEXTS).stdout
    assert_same_predictions(
        printed, fasttext("predict-prob", theirs, "-", k, threshold, stdin=TEXTS))


def test_dense_models_predict_as_in_fasttext(wordkiln, classifier):
    compare_predictions(wordkiln, classifier, classifier)
    compare_predictions(wordkiln, classifier, classifier, threshold=0.2)


@pytest.mark.parametrize("flags", [(), ("-qnorm", "-cutoff", 300, "-dsub", 3)])
def test_quantised_models_predict_as_in_fasttext(wordkiln, classifier, labelled, flags):
    fasttext("quantize", "-input", labelled, "-output", classifier.with_suffix(""), *flags)
    compare_predictions(wordkiln, *[classifier.with_suffix(".ftz")] * 2)


def test_a_quantised_output_table(wordkiln, tmp_path):
    text = write_labelled(tmp_path / "many.txt", splits=60)
    train_with_fasttext("supervised", text, tmp_path / "m", "-loss", "ova", *FEATURES)
    fasttext("quantize", "-input", text, "-output", tmp_path / "m", "-qout", "-qnorm")
    compare_predictions(wordkiln, *[tmp_path / "m.ftz"] * 2)


def test_one_label_scores_as_in_the_full_list(wordkiln, classifier):
    ask = ("predict", classifier, "--format", "jsonl")
    labels = [f"{topic}{part}" for topic in TOPICS for part in range(4)]
    named = wordkiln.json(*ask, *(f"--label={label}" for label in labels), stdin=TEXTS)
    for one, every in zip(named, wordkiln.json(*ask, "-k", "all", stdin=TEXTS), strict=True):
        listed = dict(zip(every["labels"], every["scores"]))
        assert one["scores"] == [listed.get(label, 0) for label in labels]


def test_a_tree_of_many_labels(wordkiln, tmp_path):
    text = write_labelled(tmp_path / "many.txt", splits=60)
    model = train_with_fasttext("supervised", text, tmp_path / "m", "-loss", "hs", "-lr", 1,
                                *FEATURES)
    compare_predictions(wordkiln, model, model, threshold=0.002)


def test_more_distinct_words_than_are_remembered(wordkiln, classifier):
    texts = "".join("oak " + " ".join(f"w{line}.{n}" for n in range(500)) + " elm\n"
                    for line in range(300))
    assert_same_predictions(
        wordkiln("predict", classifier, "-k", "all", "--format", "fasttext", "--threads", 1,
                 stdin=texts).stdout,
        fasttext("predict-prob", classifier, "-", -1, stdin=texts))


def test_a_written_end_of_line_still_gets_one_answer(wordkiln, classifier):
    first, second, last = wordkiln("predict", classifier, stdin="oak </s> sail\noak\r\noak"
                                   ).stdout.splitlines()
    assert first == second == last


def test_labels_with_another_prefix_keep_it(wordkiln, tmp_path):
    text = write_labelled(tmp_path / "train.txt", prefix="#")
    model = train_with_fasttext("supervised", text, tmp_path / "m", "-label", "#", "-dim", 5)
    assert_same_predictions(
        wordkiln("predict", model, text, "--format", "fasttext").stdout,
        fasttext("predict-prob", model, text))


def test_reading_then_writing_changes_no_byte(wordkiln, classifier, tmp_path):
    wordkiln("export", classifier, "again.bin", "--format", "fasttext")
    assert (tmp_path / "again.bin").read_bytes() == classifier.read_bytes()


def test_word_vectors_match(wordkiln, vectors):
    assert_same_vectors(wordkiln("vectors", vectors, stdin=WORDS).stdout,
                        fasttext("print-word-vectors", vectors, stdin=WORDS))


def test_sentence_vectors_match(wordkiln, vectors, classifier):
    def named(printed):
        return "".join(f"text {line}\n" for line in printed.splitlines())

    texts = TEXTS.replace("__label__", "")
    for model in (vectors, classifier):
        assert_same_vectors(named(wordkiln("vectors", model, "--sentences", stdin=texts).stdout),
                            named(fasttext("print-sentence-vectors", model, stdin=texts)))


def test_files_from_before_the_magic_number(wordkiln, vectors, tmp_path):
    data = vectors.read_bytes()
    words, = struct.unpack_from("<i", data, 68)
    output = len(data) - 16 - words * 9 * 4
    table = output - 1 - 16 - (words + 500) * 9 * 4
    (tmp_path / "old.bin").write_bytes(
        data[8:84] + data[92:table - 1] + data[table:output - 1] + data[output:])
    assert (wordkiln("vectors", "old.bin", stdin=WORDS).stdout
            == wordkiln("vectors", vectors, stdin=WORDS).stdout)


def test_damaged_files_are_refused(wordkiln, vectors, tmp_path):
    data = vectors.read_bytes()

    def refusal(content):
        (tmp_path / "bad.bin").write_bytes(content)
        return wordkiln.error("info", "bad.bin")

    for size in (4, 30, 70, 100, 2000, len(data) - 1):
        assert "bad.bin: the fastText model is damaged" in refusal(data[:size])
    for offset in (8, 32, 36, 40, 64, 68, 72):
        assert "damaged" in refusal(data[:offset] + b"\xff\xff\xff\x7f" + data[offset + 4:])
    assert "version 13" in refusal(data[:4] + b"\x0d" + data[5:])


@pytest.mark.parametrize("flags", [("--char-ngrams", "2-4", "--buckets", 3000),
                                   ("--model", "cbow", "--loss", "hsigmoid")])
def test_exported_vectors_load_elsewhere(wordkiln, corpus, tmp_path, flags):
    wordkiln("train", "-i", corpus, "-o", "v.wk", "--dim", 10, "--epochs", 1, *flags)
    wordkiln("export", "v.wk", "v.bin", "--format", "fasttext")
    ours = wordkiln("vectors", "v.wk", stdin=WORDS).stdout
    assert_same_vectors(ours, fasttext("print-word-vectors", tmp_path / "v.bin", stdin=WORDS))

    gensim = pytest.importorskip("gensim.models.fasttext")
    loaded = gensim.load_facebook_model(str(tmp_path / "v.bin")).wv
    for word, *numbers in map(str.split, ours.splitlines()[:4 if "--buckets" in flags else 2]):
        assert list(loaded[word]) == pytest.approx([*map(float, numbers)], abs=1e-5)


@pytest.mark.parametrize("loss", ["auto", "hsigmoid", "one_vs_all", "negative_sampling",
                                  "sampled_softmax"])
def test_compatible_classifiers_learn_and_export_exactly(wordkiln, labelled, tmp_path, loss):
    wordkiln("train", "--model", "classifier", "--compatible", "fasttext", "--loss", loss,
             "--buckets", 20000, "--epochs", 20, "--threads", 1, "-i", labelled, "-o", "c.wk")
    test = write_labelled(tmp_path / "test.txt", lines=300, seed=9, splits=4)
    # A Huffman tree's linear splits cannot separate topic-and-part labels: fastText scores 0.73.
    least = 0.73 if loss == "hsigmoid" else 0.9
    assert wordkiln.json("eval", "c.wk", test, "--json")[0]["precision_at_1"] > least
    wordkiln("export", "c.wk", "c.bin", "--format", "fasttext")
    compare_predictions(wordkiln, "c.wk", tmp_path / "c.bin")


def test_a_compatible_classifier_starts_from_a_fasttext_one(wordkiln, classifier, tmp_path):
    (tmp_path / "more.txt").write_text("__label__new quartz\n__label__sky0 moon part0\n" * 5)
    wordkiln("train", "--model", "classifier", "--compatible", "fasttext", "--init", classifier,
             "--lr", 0, "-i", "more.txt", "-o", "c.wk")
    assert wordkiln.json("info", "c.wk", "--json")[0]["labels"] == 21
    assert (wordkiln("vectors", "c.wk", "--sentences", stdin=TEXTS).stdout
            == wordkiln("vectors", classifier, "--sentences", stdin=TEXTS).stdout)


def test_what_the_format_cannot_hold_is_refused(wordkiln, labelled, tmp_path):
    train = ("train", "--model", "classifier", "-i", labelled, "-o", "c.wk")
    assert "--tokenizer" in wordkiln.error(*train, "--compatible", "fasttext", "--tokenizer",
                                           "words", status=2)
    wordkiln(*train, "--epochs", 1)
    assert "--compatible fasttext" in wordkiln.error("export", "c.wk", "c.bin", "--format",
                                                     "fasttext")
    assert not (tmp_path / "c.bin").exists()


def test_the_name_of_a_file_does_not_matter(wordkiln, vectors, tmp_path):
    shutil.copy(vectors, tmp_path / "vectors.txt")
    [info] = wordkiln.json("info", "vectors.txt", "--json")
    assert (info["source_format"], info["model"], info["dim"]) == ("fasttext", "skipgram", 9)
