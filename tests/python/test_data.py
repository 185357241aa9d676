"""Every form of the same data gives the same model, and bad data a clear exception."""

import itertools
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

import wordkiln

VECTORS = dict(dim=8, epochs=1, subsample=0, deterministic=True)
CLASSIFIER = dict(model="classifier", epochs=2, lr=0.5, l2=0, dropout=0, deterministic=True)


class Corpus:
    def __init__(self, texts):
        self.texts = texts

    def __iter__(self):
        return (text.split() for text in self.texts)


UNLABELLED = {
    "list": list,
    "tuple": tuple,
    "generator": lambda texts: (text for text in texts),
    "tokens": lambda texts: [text.split() for text in texts],
    "iterable": Corpus,
    "bytes": lambda texts: [text.encode() for text in texts],
    "array": np.array,
    "matrix": lambda texts: np.array([text.split() for text in texts]),
    "series": pd.Series,
    "frame": lambda texts: pd.DataFrame({"odd": texts}, index=[n * n for n in range(len(texts))]),
    "arrow array": pa.array,
    "arrow chunks": lambda texts: pa.chunked_array([texts[:7], texts[7:]]),
    "arrow tokens": lambda texts: pa.table({"tokens": [text.split() for text in texts]}),
    "gaps": lambda texts: [None, *texts, float("nan"), pd.NA, "", []],
}


@pytest.mark.parametrize("form", UNLABELLED)
def test_vectors_from_memory_are_those_from_a_file(command, texts, form):
    Path("corpus.txt").write_text("\n".join(texts * 6))  # more than one batch
    command("train", "-i", "corpus.txt", "-o", "m.wk", "--dim", 8, "--epochs", 1, "--subsample", 0,
            "--deterministic")
    expected, model = wordkiln.load("m.wk"), wordkiln.train(UNLABELLED[form](texts * 6), **VECTORS)
    assert model.words == expected.words
    assert np.array_equal(model.vectors, expected.vectors)


LABELLED = {
    "lists": lambda texts, labels: (texts, labels),
    "generators": lambda texts, labels: (iter(texts), iter(labels)),
    "series": lambda texts, labels: (pd.Series(texts), pd.Series(labels, dtype="category")),
    "arrays": lambda texts, labels: (pa.array(texts), pa.array(labels)),
    "label lists": lambda texts, labels: (texts, [["__label__" + label] for label in labels]),
    "frame": lambda texts, labels: (pd.DataFrame({"category": labels, "body": texts}),),
    "lines": lambda texts, labels: (map("__label__{} {}\n".format, labels, texts),),
    "untidy frame": lambda texts, labels: (
        pd.DataFrame({"label": labels, "text": texts, 7: [1, "\ud800"] * 200}).set_index("label"),),
    "table": lambda texts, labels: (pa.table({"text": texts, "label": labels}),),
    "table and labels": lambda texts, labels: (pa.table({"text": texts}), np.array(labels)),
}


@pytest.mark.parametrize("form", LABELLED)
def test_a_classifier_from_memory_is_that_from_a_file(tmp_path, texts, labels, form):
    pd.DataFrame({"text": texts, "label": labels}).to_csv(tmp_path / "train.csv", index=False)
    expected = wordkiln.train(tmp_path / "train.csv", **CLASSIFIER)
    model = wordkiln.train(*LABELLED[form](texts, labels), **CLASSIFIER)
    assert model.labels == expected.labels
    assert np.array_equal(model.predict_proba(texts), expected.predict_proba(texts))


def test_paths_may_be_many_and_a_str_in_a_list_is_a_text(tmp_path, texts):
    paths = [tmp_path / "a.txt", tmp_path / "b c.txt"]
    paths[0].write_text("\n".join(texts))
    paths[1].write_text("zebra " * 9)
    assert "zebra" in wordkiln.train(paths, **VECTORS)
    assert "zebra" not in wordkiln.train(str(paths[0]), **VECTORS)
    with pytest.warns(UserWarning, match="pathlib.Path"):
        model = wordkiln.train(list(map(str, paths)), min_count=1, **VECTORS)
    assert "c.txt" in model and "zebra" not in model


def test_a_sparse_matrix_is_read_as_libsvm_is(tmp_path):
    rng = np.random.default_rng(1)
    labels = rng.integers(3, size=200)
    dense = (rng.random((200, 9)) < 0.2) + 2.0 * np.eye(9)[labels]
    (tmp_path / "train.svm").write_text("".join(
        f"{label} " + " ".join(f"{i}:{value}" for i, value in enumerate(row) if value) + "\n"
        for label, row in zip(labels, dense)))
    expected = wordkiln.train(tmp_path / "train.svm", **CLASSIFIER)
    matrix = scipy.sparse.coo_matrix(dense)
    model = wordkiln.train(matrix, labels, **CLASSIFIER)
    assert np.array_equal(model.predict_proba(matrix),
                          expected.predict_proba(tmp_path / "train.svm"))
    assert model.evaluate(matrix, labels)["precision_at_1"] > 0.95
    dense[5, 1] = np.nan
    with pytest.raises(wordkiln.DataError, match=":6: .*not a number"):
        wordkiln.train(scipy.sparse.csr_array(dense), labels)


def test_numbers_are_tokens_and_labels():
    walks = [[n % 7, np.int64(n % 5 + 10)] for n in range(200)]
    model = wordkiln.train(walks, **VECTORS)
    assert 12 in model and np.array_equal(model[12], model["12"])
    with pytest.warns(UserWarning, match="left out 1 of 4"):
        model = wordkiln.train(["a", "b", "c", "d"], pd.Series([1, 2.5, None, 1]))
    assert model.labels == ["1", "2.5"]
    model = wordkiln.train(["a", "b", "a b"], np.array([[1, 0, 0], [0, 0, 1], [1, 0, 1]]))
    assert model.labels == ["0", "2"]


def test_weights_decide_between_labels():
    for weights, winner in (([9, 1], "a"), ([1, 9], "b")):
        model = wordkiln.train(["same text"] * 40, ["a", "b"] * 20, weights=weights * 20)
        assert model.predict("same text")[0][0] == winner


def test_an_iterator_is_read_on_the_calling_thread(texts, labels):
    database = sqlite3.connect(":memory:")  # which refuses any other thread
    database.execute("create table rows (text, label)")
    database.executemany("insert into rows values (?, ?)", zip(texts, labels))

    def column(name):
        return (cell for cell, in database.execute(f"select {name} from rows"))

    model = wordkiln.train(column("text"), column("label"))
    assert [best[0][0] for best in model.predict(column("text"))] == labels
    assert model.evaluate(column("text"), column("label"))["precision_at_1"] == 1
    assert "oak" in wordkiln.train(column("text"), **VECTORS)
    with pytest.raises(wordkiln.DataError, match="only one label"):  # so it has read them all
        wordkiln.tune(column("text"), column("'same'"), time="1h")
    database.close()


ANY_TEXT = st.text(st.characters(exclude_categories=()), min_size=1, max_size=6)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.lists(ANY_TEXT | st.sampled_from(["\ud800", "caf\udce9", "a b", "\0"]), min_size=2,
                max_size=6, unique=True))
def test_any_str_comes_back_as_itself(tokens):
    model = wordkiln.train([tokens], min_count=1, **VECTORS)
    assert sorted(model.words) == sorted(tokens)
    assert all(token in model for token in tokens)


def test_odd_texts_get_answers(classifier):
    assert classifier.predict(b"oak \xff elm") == classifier.predict("oak \udcff elm")
    assert classifier.predict("oak \ud800 elm\0")[0][0] == "trees"
    empty = classifier.predict("", 2)
    assert len(empty) == 2
    for missing in (None, float("nan"), np.float32("nan"), pd.NA):
        assert classifier.predict(missing, 2) == empty
        assert classifier.predict([missing] * 40, 2) == [empty] * 40
    assert classifier.predict([]) == classifier.predict(iter([])) == []
    assert classifier.predict_proba([]).shape == (0, 5)


@pytest.mark.parametrize("arguments, error, message", [
    ((), ValueError, "nothing to train on"),
    (([],), wordkiln.DataError, "empty"),
    (([], []), wordkiln.DataError, "empty"),
    (([None, ""],), wordkiln.DataError, "empty"),
    ((pa.table({"text": pa.array([], pa.string())}),), wordkiln.DataError, "empty"),
    ((5,), TypeError, "data must be a path.*not int"),
    (({"text": ["a"]},), TypeError, "not dict"),
    ((b"corpus.txt",), TypeError, "not bytes"),
    ((["a", 1.5],), TypeError, "item 1 .*not float"),
    (([{"text": "a"}],), TypeError, "item 0 .*not dict"),
    (([["a", ["b"]]],), TypeError, "token must be .*not list"),
    ((["a", "b"], ["x"]), ValueError, "2 texts but 1 labels"),
    ((iter("ab"), itertools.cycle("xy")), ValueError, "2 texts but more labels"),
    ((itertools.cycle("ab"), iter("xyx")), ValueError, "3 labels but more texts"),
    ((["a", "b"], "xy"), TypeError, "`labels` must have"),
    ((["a", "b"], [object(), "y"]), TypeError, "label must be"),
    ((["a", "b"], ["x", "x"]), wordkiln.DataError, "only one label"),
    ((pa.table({"a": ["x"], "b": ["y"]}),), wordkiln.DataError, "`text_field`"),
    (("absent.txt",), FileNotFoundError, "absent.txt"),
    (("a\0b",), ValueError, "null"),
])
def test_bad_data_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        wordkiln.train(*arguments)


class Mine(Exception):
    pass


@pytest.mark.parametrize("error", [Mine("mine"), KeyboardInterrupt(), OSError(5, "disk")])
def test_an_exception_in_an_iterator_comes_out_as_itself(classifier, texts, labels, error):
    def failing(items):
        yield from items * 10
        raise error

    for call in (lambda: wordkiln.train(failing(texts)),
                 lambda: wordkiln.train(iter(texts * 11), failing(labels)),
                 lambda: wordkiln.tune(failing(texts), time="1h"),
                 lambda: classifier.evaluate(failing(texts), labels * 11),
                 lambda: classifier.predict(failing(texts)),
                 lambda: classifier.embed(failing(texts))):
        with pytest.raises(type(error)) as caught:
            call()
        assert caught.value is error
