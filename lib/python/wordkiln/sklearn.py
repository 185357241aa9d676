"""Estimators for scikit-learn that take raw texts.

Their parameters are the options of `wordkiln.train`, with `config` and `progress`. None leaves one
at its default. `X` is a sequence of texts or of token lists, a table, or a matrix of features.
"""

from __future__ import annotations

import inspect
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ._data import Texts, is_missing, label_name
from ._keywords import TrainingKeywords
from ._model import Model
from ._options import OPTIONS, READING_KEYS, FilePath, refuse_unknown
from ._progress import Progress
from ._search import Pooling
from ._training import train

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Classifier", "Embedder", "Regressor"]

# The folds of a search would share these files.
_NOT_PARAMETERS = {"input", "output", "checkpoint_every", "resume"}
_PARAMETERS = ["config", "progress", *(key for key in OPTIONS if key not in _NOT_PARAMETERS)]
_EVEN_ODDS = 0.5


def _records_of(X: Any) -> Any:
    if isinstance(X, (str, bytes, os.PathLike)):
        raise ValueError(f"X must be a sequence of texts, not one {type(X).__name__}")
    if isinstance(X, np.ndarray) and X.ndim == 2:
        if X.dtype.kind in "fiub":
            return scipy.sparse.csr_matrix(X)
        return [" ".join(str(cell) for cell in row if not is_missing(cell)) for row in X]
    return X


class _Parameters(TrainingKeywords, total=False):
    config: FilePath | None
    progress: Progress


def _signature(**own: object) -> inspect.Signature:
    """scikit-learn learns an estimator's parameters from this."""
    return inspect.Signature([
        inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD),
        *(inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=usual)
          for key, usual in {**dict.fromkeys(_PARAMETERS), **own}.items())])


class _Estimator(BaseEstimator):
    model_: Model
    """The trained model."""

    def __init__(self, *, config: FilePath | None = None, progress: Progress = None,
                 **options: Unpack[TrainingKeywords]) -> None:
        given: dict[str, object] = {"config": config, "progress": progress, **options}
        for key in given.keys() - _PARAMETERS:
            raise (TypeError(f"an estimator takes no `{key}`; use wordkiln.train")
                   if key in OPTIONS else refuse_unknown(key))
        for key in _PARAMETERS:
            setattr(self, key, given.get(key))

    setattr(__init__, "__signature__", _signature())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.sparse = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.non_deterministic = not self.get_params()["deterministic"]
        return tags

    def _given(self, keys: Iterable[str] = _PARAMETERS) -> dict[str, Any]:
        return {key: getattr(self, key) for key in keys if getattr(self, key, None) is not None}

    def _query_options(self) -> dict[str, Any]:
        """Checks that there is a model to query."""
        check_is_fitted(self, "model_")
        options = self._given(READING_KEYS)
        if isinstance(threads := getattr(self, "threads"), int):
            options["threads"] = threads
        return options


class Classifier(ClassifierMixin, _Estimator):
    """A text classifier, whose predictions have the type of the labels that it was given.

    `y` has a label for each text or, for several labels a text, a column of 0 or 1 for each label.

    Attributes:
        classes_: The labels, sorted, as the columns of `predict_proba` have them.
        model_: The `wordkiln.Model`.
    """

    def fit(self, X: Texts, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Classifier:
        """Trains a new model."""
        check_classification_targets(y)
        self._multilabel = type_of_target(y) == "multilabel-indicator"
        if self._multilabel:
            marks = scipy.sparse.lil_matrix(y if scipy.sparse.issparse(y) else np.asarray(y))
            classes, columns = np.arange(marks.shape[1]), marks.rows
        else:
            classes, inverse = np.unique(column_or_1d(y, warn=True), return_inverse=True)
            columns = inverse[:, None].tolist()
        names = [label_name(label) for label in classes.tolist()]
        if not all(names) or len(set(map(label_name, names))) < len(names):
            names = [str(column) for column in range(len(classes))]
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        self.model_ = train(_records_of(X), [[names[column] for column in row] for row in columns],
                            weights=weights, **{"progress": False, **self._given()})
        self.classes_ = classes
        self._columns = {label_name(name): column for column, name in enumerate(names)}
        return self

    def predict_proba(self, X: Texts) -> NDArray[np.float32]:
        """A row for each text, with the probability of each of `classes_`."""
        options = self._query_options()
        known = [label for label in self.model_.labels if label in self._columns]
        scores = self.model_.predict_proba(
            _records_of(X), None if len(known) == len(self.model_.labels) else known, **options)
        rows = np.zeros((len(scores), len(self.classes_)), np.float32)
        rows[:, [self._columns[label] for label in known]] = scores
        return rows

    def predict(self, X: Texts) -> NDArray[Any]:
        """Each text's likeliest label or, with several labels a text, its row of 0 and 1."""
        options = self._query_options()
        if self._multilabel:
            return (self.predict_proba(X) >= _EVEN_ODDS).astype(int)
        if not self._columns.keys() >= set(self.model_.labels):  # `init` brought its own
            return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])
        commonest = self.model_.labels[0]
        columns = [self._columns[best[0][0] if best else commonest]
                   for best in self.model_.predict(_records_of(X), **options)]
        return np.asarray(self.classes_[np.array(columns, np.intp)])


class Regressor(RegressorMixin, _Estimator):
    """Predicts a number for each text.

    Attributes:
        model_: The `wordkiln.Model`.
    """

    def fit(self, X: Texts, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Regressor:
        """Trains a new model."""
        scores = column_or_1d(y, warn=True).astype(float)
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        self.model_ = train(_records_of(X), scores, weights=weights,
                            **{"progress": False, "model": "regressor", **self._given()})
        return self

    def predict(self, X: Texts) -> NDArray[np.float64]:
        """Each text's score."""
        options = self._query_options()
        return np.asarray(self.model_.predict(_records_of(X), **options), np.float64)


class Embedder(TransformerMixin, _Estimator):
    """Trains word vectors on the texts, and turns each text into the weighted mean of its words'.

    With `model="doc2vec"` it infers a vector for each text instead. `pooling="mean"` gives the
    plain mean.

    Unless `tokenizer` or `config` is given, texts are cut into lower-case words.

    Attributes:
        model_: The `wordkiln.Model`.
    """

    def __init__(self, *, pooling: Pooling = "weighted", **options: Unpack[_Parameters]) -> None:
        super().__init__(**options)
        self.pooling = pooling

    setattr(__init__, "__signature__", _signature(pooling="weighted"))

    def fit(self, X: Texts, y: ArrayLike | None = None) -> Embedder:
        """Trains a new model. `y` is used only with `model="classifier"`."""
        options = {"progress": False, **self._given()}
        if not options.keys() & {"tokenizer", "config", "init", "compatible"}:
            options["tokenizer"] = "words"
        labels: Any = y if options.get("model") == "classifier" else None
        self.model_ = train(_records_of(X), labels, **options)
        return self

    def transform(self, X: Texts) -> NDArray[np.float32]:
        """A row for each text."""
        options = self._query_options()
        return self.model_.embed(_records_of(X), pooling=self.pooling, **options)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The names of `transform`'s columns: embedder0, embedder1 and so on."""
        check_is_fitted(self, "model_")
        return np.array([f"embedder{i}" for i in range(self.model_.embed([]).shape[1])], object)
