"""Regressors and soft labels."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.model_selection import cross_val_score

import wordkiln
from wordkiln.sklearn import Regressor

SHARES = {"rain": {"wet": 0.75, "cold": 0.25}, "snow": {"cold": 0.5, "wet": 0.25, "fine": 0.25},
          "sun": {"fine": 1.0}}


@pytest.fixture(scope="module")
def scores(labels):
    return np.array([len(label) + 0.125 for label in labels])


@pytest.fixture(scope="module")
def regressor(texts, scores):
    return wordkiln.train(texts, scores, model="regressor", threads=1)


def test_a_regressor_gives_the_command_s_numbers(command, regressor, texts, scores):
    guesses = regressor.predict(texts)
    assert guesses.dtype == np.float64 and guesses == pytest.approx(scores, abs=0.4)
    assert type(regressor.predict(texts[0])) is float and regressor.predict(texts[0]) == guesses[0]
    assert regressor.predict([]).shape == (0,)
    assert regressor.evaluate(texts, scores)["mae"] == pytest.approx(abs(guesses - scores).mean())
    assert pickle.loads(pickle.dumps(regressor)).predict(texts[0]) == guesses[0]
    regressor.save("m.wk")
    printed = command("predict", "m.wk", stdin="\n".join(texts)).stdout.split()
    assert [*map(float, printed)] == pytest.approx(guesses, rel=1e-6)
    with pytest.raises(ValueError, match="one score"):
        regressor.predict("oak", k=2)


def test_a_table_trains_the_same_regressor(regressor, texts, scores):
    frame = pd.DataFrame({"body": texts, "quality": scores})
    model = wordkiln.train(frame, model="regressor", text_field="body", label_field="quality",
                           threads=1)
    assert model.predict(texts).tolist() == regressor.predict(texts).tolist()


@pytest.mark.parametrize("bad", [None, float("nan"), float("inf"), "high"])
def test_a_bad_score_is_named_or_skipped_with_its_weight(regressor, texts, scores, bad):
    data = (["x", *texts], [bad, *scores])
    with pytest.raises(wordkiln.DataError, match=":1: the score"):
        wordkiln.train(*data, model="regressor")
    with pytest.warns(UserWarning, match="skipped 1 "):
        model = wordkiln.train(*data, weights=[9] + [1] * len(texts), model="regressor",
                               bad_records="skip", threads=1)
    assert model.predict(texts).tolist() == regressor.predict(texts).tolist()


def test_the_estimator_cross_validates(texts, scores):
    assert cross_val_score(Regressor(threads=1), texts, scores, cv=2).min() > 0.9


def test_dicts_structs_and_maps_are_the_same_shares():
    texts = [f"{word} {n}" for n in range(60) for word in SHARES]
    shares = [SHARES[text.split()[0]] for text in texts]
    model = wordkiln.train(texts, shares, threads=1)
    assert dict(model.predict("snow 1", k=-1)) == pytest.approx(SHARES["snow"], abs=0.1)
    for kind in (None, pa.map_(pa.string(), pa.float32())):
        table = pa.table({"text": ["x", *texts], "label": pa.array([{"y": 1}, *shares], kind)})
        same = wordkiln.train(table.slice(1), model="classifier", threads=1)
        assert same.predict("snow 1", k=-1) == model.predict("snow 1", k=-1)
    with pytest.raises(wordkiln.DataError, match=":2: the share 7 "):
        wordkiln.train(["a", "b"], [{"x": 1}, {"y": 7}])
