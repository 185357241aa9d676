"""The estimators, in scikit-learn's own tools."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from support import TOPICS
from wordkiln.sklearn import Classifier, Embedder


@pytest.mark.parametrize("classes", [
    np.array(list(TOPICS)), np.array([10, 2, -1, 7, 300], np.int16), np.arange(5.0),
    np.array([True, False, True, False, False]), np.array(list(TOPICS), object),
    np.array(["", " ", "__label__a", "a", "b"]),
])
def test_labels_keep_their_type(texts, labels, classes):
    y = classes[[list(TOPICS).index(label) for label in labels]]
    estimator = Classifier().fit(texts, y)
    predicted = estimator.predict(texts)
    assert predicted.dtype == y.dtype and np.array_equal(predicted, y)
    assert np.array_equal(estimator.classes_, np.unique(y))
    assert np.array_equal(estimator.classes_[estimator.predict_proba(texts).argmax(axis=1)], y)


def test_parameters_are_the_options():
    estimator = clone(Classifier(epochs=3, char_ngrams=(3, 4))).set_params(lr=0.5)
    assert repr(estimator) == "Classifier(char_ngrams=(3, 4), epochs=3, lr=0.5)"
    assert is_classifier(estimator) and estimator.get_params()["dropout"] is None
    with pytest.raises(TypeError, match="did you mean 'epochs'"):
        Classifier(epoch=3)
    with pytest.raises(NotFittedError):
        estimator.predict(["oak"])


def test_a_search_reaches_the_options(texts, labels):
    search = GridSearchCV(make_pipeline(Classifier(epochs=2)), cv=2, n_jobs=2, error_score="raise",
                          param_grid={"classifier__max_features": [1, 500]})
    search.fit(pd.Series(texts), labels)
    assert search.best_params_ == {"classifier__max_features": 500} and search.best_score_ > 0.95
    assert pickle.loads(pickle.dumps(search)).predict(["oak elm"]) == ["trees"]


def test_every_form_of_x(texts, labels):
    frame = pd.DataFrame({"a": texts, "b": 1})
    for estimator, X in ((Classifier(), np.array(texts)[:, None]),
                         (Classifier(text_field="a"), frame),
                         (make_pipeline(TfidfVectorizer(), Classifier()), texts),
                         (Classifier(), TfidfVectorizer().fit_transform(texts).toarray())):
        scores = cross_val_score(estimator, X, labels, cv=2, scoring="roc_auc_ovr")
        assert scores.min() > 0.95
    with pytest.raises(ValueError, match="sequence of texts"):
        Classifier().fit("texts.csv", labels)
    with pytest.raises(ValueError, match="400 texts but 3 labels"):
        Classifier().fit(texts, labels[:3])


def test_several_labels_a_text(texts, labels):
    marks = (np.array(labels)[:, None] == np.array([*TOPICS, "unused"])).astype(int)
    y = marks | np.roll(marks, 1, axis=0)
    X = [texts[i] + " " + texts[i - 1] for i in range(len(texts))]
    assert Classifier().fit(X, y).score(X, y) > 0.95


def test_weights_count():
    estimator = Classifier().fit(["same"] * 40, [0, 1] * 20, sample_weight=[1, 9] * 20)
    assert estimator.predict(["same"]) == [1]


def test_an_embedder_feeds_another_estimator(texts, labels):
    embedder = Embedder(dim=16, subsample=0, epochs=20)
    pipeline = make_pipeline(ColumnTransformer([("words", embedder, "text")]), LogisticRegression())
    frame = pd.DataFrame({"text": [text.title() + "." for text in texts]})
    assert pipeline.fit(frame, labels).score(pd.DataFrame({"text": texts}), labels) > 0.9
    assert len(pipeline[0].get_feature_names_out()) == 16
