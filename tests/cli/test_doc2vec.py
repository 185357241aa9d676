"""Training vectors for documents, and inferring them for new texts."""

import json

import numpy as np
import pytest

from support import topic_lines

TRAIN, TEST = list(topic_lines(600)), list(topic_lines(100, seed=2))
SMALL = ("--model", "doc2vec", "--dim", 16, "--subsample", 0, "-i", "docs.txt", "-o", "m.wk")


@pytest.fixture(autouse=True)
def documents(tmp_path):
    (tmp_path / "docs.txt").write_text("".join(text + "\n" for _, text in TRAIN))


def trained(wordkiln):
    wordkiln("export", "m.wk", "d.npy", "--format", "npy", "--vectors", "documents")
    ids = (wordkiln.folder / "d_words.txt").read_text().splitlines()
    return ids, np.load(wordkiln.folder / "d.npy")


def inferred(wordkiln, rows, *flags):
    wordkiln("vectors", "m.wk", "--sentences", "-o", "i.npy", *flags,
             stdin="".join(text + "\n" for _, text in rows))
    return np.load(wordkiln.folder / "i.npy")


@pytest.mark.parametrize("loss", ["negative_sampling", "hsigmoid"])
@pytest.mark.parametrize("mode", ["dbow", "dbow_words", "dm"])
def test_a_new_text_lands_among_documents_of_its_topic(wordkiln, mode, loss):
    wordkiln("train", *SMALL, "--doc-mode", mode, "--loss", loss)
    ids, table = trained(wordkiln)
    assert ids == [str(number + 1) for number in range(len(TRAIN))]
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    nearest = (inferred(wordkiln, TEST) @ table.T).argmax(axis=1)
    # Under dm the words around each word already tell its topic, which leaves little to learn.
    assert np.mean([TRAIN[row][0] == topic for row, (topic, _) in zip(nearest, TEST)]) > (
        0.4 if mode == "dm" else 0.85)


@pytest.mark.parametrize("mode", ["dbow", "dm"])
def test_a_vector_depends_on_its_text_alone(wordkiln, mode):
    wordkiln("train", *SMALL, "--doc-mode", mode)
    np.testing.assert_array_equal(inferred(wordkiln, TRAIN, "--threads", 1),
                                  inferred(wordkiln, TRAIN[::-1], "--threads", 3)[::-1])


def test_deterministic_training_ignores_the_threads(wordkiln):
    tables = []
    for threads in (1, 3):
        wordkiln("train", *SMALL, "--doc-mode", "dbow_words", "--deterministic",
                 "--threads", threads)
        tables.append(trained(wordkiln)[1])
    np.testing.assert_array_equal(*tables)


def test_documents_keep_their_numbers_past_empty_ones(wordkiln, tmp_path):
    rows = ["", "once", *(text for _, text in TRAIN[:300]), " ", "",
            *(text for _, text in TRAIN[300:]), "alone"]
    (tmp_path / "docs.txt").write_text("\n".join(rows) + "\n")
    assert "and get zeros: 5" in wordkiln("train", *SMALL).stderr
    _, table = trained(wordkiln)
    assert np.flatnonzero(~table.any(axis=1)).tolist() == [0, 1, 302, 303, len(rows) - 1]
    again = inferred(wordkiln, [(None, row) for row in rows])
    assert (again.any(axis=1) == table.any(axis=1)).all()
    assert np.corrcoef(again.ravel(), table.ravel())[0, 1] > 0.7


def test_records_with_one_id_share_a_vector(wordkiln, tmp_path):
    (tmp_path / "docs.txt").write_text("".join(
        json.dumps({"key": f"{topic} {number % 2}", "text": text}) + "\n"
        for number, (topic, text) in enumerate(TRAIN)))
    wordkiln("train", *SMALL, "--id-field", "key")
    assert wordkiln.json("info", "m.wk", "--json")[0]["documents"] == 10
    nearest = wordkiln("neighbors", "m.wk", "sky 0", "--vectors", "documents", "-k", 1).stdout
    assert nearest.split("\t")[0] == "sky 1"


def test_one_long_document_trains_soundly(wordkiln, tmp_path):
    (tmp_path / "docs.txt").write_text(" ".join(text for _, text in TRAIN * 5))
    wordkiln("train", *SMALL)
    assert np.linalg.norm(trained(wordkiln)[1]) < 10


def test_a_model_searches_and_says_what_it_cannot_do(wordkiln, embedding):
    wordkiln("train", *SMALL, "--init", embedding, "--dim", 24)
    [answer] = wordkiln.json("search", "m.wk", "--docs", "docs.txt", "Violin, harp!", "--json")
    assert {TRAIN[hit["id"] - 1][0] for hit in answer["results"]} == {"music"}
    assert "cannot be quantized" in wordkiln.error("quantize", "m.wk", "q.wk", status=2)
    assert "fastText" in wordkiln.error("export", "m.wk", "m.bin", "--format", "fasttext")
    assert "doc2vec" in wordkiln.error("neighbors", embedding, "1", "--vectors", "documents")
