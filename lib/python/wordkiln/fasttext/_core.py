"""The object at `model.f`, which holds the model."""

import functools
import itertools
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import wordkiln

from .. import _native
from .._options import path_bytes
from .._progress import quiet
from ._arguments import Arguments, Path, model_name, with_header
from ._errors import fasttext_errors
from ._text import decoded

Vector = NDArray[np.float32]


class Core:
    """Pipelines reach past fastText's model to its native object. These are the methods of that
    object which take and give plain Python values, under their names there."""

    def __init__(self) -> None:
        self._model: wordkiln.Model | None = None
        self._arguments = Arguments()

    def __getstate__(self) -> dict[str, Any]:
        return {"_model": self._model, "_arguments": self._arguments}

    def hold(self, model: wordkiln.Model, arguments: Arguments) -> None:
        """Takes another model, and forgets all that was derived from the last."""
        tables = _native.FastTextTables(model._trained)
        self.__dict__ = {"_model": model, "_arguments": with_header(arguments, tables.header()),
                         "tables": tables}

    @property
    def model(self) -> wordkiln.Model:
        if self._model is None:
            raise ValueError("there is no model yet; use load_model or train one")
        return self._model

    @property
    def is_supervised(self) -> bool:
        return self._arguments.model == model_name.supervised

    @functools.cached_property
    def tables(self) -> _native.FastTextTables:
        return _native.FastTextTables(self.model._trained)

    @functools.cached_property
    def label_ids(self) -> dict[str, int]:
        prefix = self.tables.label_prefix
        return {prefix + name: number
                for number, name in enumerate(self.model._trained.labels.names())}

    @functools.cached_property
    def classifier(self) -> _native.FastTextClassifier:
        return _native.FastTextClassifier(self.supervised_model(), list(self.label_ids))

    @functools.cached_property
    def has_broken_labels(self) -> bool:
        return any(decoded(label, "replace") != label for label in self.label_ids)

    @functools.cached_property
    def _search(self) -> _native.NearestWords:
        return _native.NearestWords(_native.Vectors(self.model._trained, ""), "cosine", quiet())

    def supervised_model(self) -> _native.TrainedModel:
        trained = self.model._trained
        if not self.is_supervised:
            raise ValueError("the model holds word vectors, and this needs a supervised model")
        return trained

    def _nearest(self, query: Sequence[tuple[str, float]], k: int,
                 on_unicode_error: str) -> list[tuple[float, str]]:
        if k < 0:
            raise ValueError(f"k: expected 0 or more, but found {k}")
        known = [(word, sign) for word, sign in query if self.tables.word_vector(word).any()]
        if known:
            [found] = self._search.find([known], k, quiet())
        else:  # every word is as near as any other
            asked = dict(query)
            found = [(word, 0.0) for word in self.model.words if word not in asked][:k]
        return [(cosine, decoded(word, on_unicode_error)) for word, cosine in found]

    def run_test(self, path: Path, k: int, threshold: float,
                 keeps_outcomes: bool = False) -> _native.FastTextTest:
        with fasttext_errors():
            return _native.test_fasttext(self.supervised_model(), path_bytes(path), k, threshold,
                                         keeps_outcomes, quiet())

    def predict_lines(self, lines: Sequence[str], k: int, threshold: float, on_unicode_error: str,
                      threads: int = 0) -> tuple[list[list[str]], list[Vector]]:
        labels, probabilities, most = self.classifier.many(lines, k, threshold, threads)
        if self.has_broken_labels:
            labels = [[decoded(label, on_unicode_error) for label in best] for best in labels]
        if len(probabilities) == most * len(labels):  # NumPy makes rows faster than slices
            return labels, list(probabilities.reshape(len(labels), most))
        ends = itertools.accumulate(map(len, labels), initial=0)
        return labels, [probabilities[begin:end] for begin, end in itertools.pairwise(ends)]

    def loadModel(self, path: Path) -> None:
        with fasttext_errors():
            self.hold(wordkiln.load(os.fsdecode(path)), Arguments())

    def saveModel(self, path: Path) -> None:
        with fasttext_errors():
            self.model._trained.save(path_bytes(path), True)

    def getArgs(self) -> Arguments:
        return self._arguments

    def isQuant(self) -> bool:
        return self.tables.is_quantized

    def getWordId(self, word: str) -> int:
        words = self.model._trained.words
        number = words.find(word)
        if number is not None:
            return number
        return len(words) + self.label_ids[word] if word in self.label_ids else -1

    def getLabelId(self, label: str) -> int:
        return self.label_ids.get(label, -1)

    def getSubwordId(self, subword: str) -> int:
        if self._arguments.bucket == 0:
            raise ValueError("the model has no subwords")
        row = self.tables.row_of_ngram(subword)
        return -1 if row is None else row

    def getSubwords(self, word: str, on_unicode_error: str) -> tuple[list[str], list[int]]:
        subwords = self.tables.subwords(word)
        return ([decoded(text, on_unicode_error) for text, _ in subwords],
                [row for _, row in subwords if row is not None])

    def getVocab(self, on_unicode_error: str) -> tuple[list[str], list[int]]:
        words = self.model._trained.words
        return [decoded(word, on_unicode_error) for word in words.names()], words.counts().tolist()

    def getLabels(self, on_unicode_error: str) -> tuple[list[str], list[int]]:
        return ([decoded(label, on_unicode_error) for label in self.label_ids],
                self.model._trained.labels.counts().tolist())

    def getInputMatrix(self) -> Vector:
        return self._floats().input_matrix()

    def getOutputMatrix(self) -> Vector:
        return self._floats().output_matrix()

    def _floats(self) -> _native.FastTextTables:
        if self.isQuant():
            raise ValueError("a quantized model has no matrix to give")
        return self.tables

    def setMatrices(self, input_matrix: Vector, output_matrix: Vector) -> None:
        matrices = [np.ascontiguousarray(matrix, np.float32)
                    for matrix in (input_matrix, output_matrix)]
        if any(matrix.ndim != 2 for matrix in matrices):
            raise ValueError("expected two matrices")
        self.hold(wordkiln.Model(self.tables.replaced(*matrices)), self._arguments)

    def getNN(self, word: str, k: int, on_unicode_error: str) -> list[tuple[float, str]]:
        return self._nearest([(word, 1)], k, on_unicode_error)

    def getAnalogies(self, wordA: str, wordB: str, wordC: str, k: int,
                     on_unicode_error: str) -> list[tuple[float, str]]:
        return self._nearest([(wordA, 1), (wordB, -1), (wordC, 1)], k, on_unicode_error)

    def predict(self, text: str, k: int, threshold: float,
                on_unicode_error: str) -> list[tuple[float, str]]:
        """Answers the text's first line. One without a newline lacks the token `EOS`."""
        labels, probabilities = self.classifier.first_line(text, k, threshold)
        if self.has_broken_labels:
            labels = tuple(decoded(label, on_unicode_error) for label in labels)
        return list(zip(probabilities, labels))

    def multilinePredict(self, lines: Sequence[str], k: int, threshold: float,
                         on_unicode_error: str) -> tuple[list[list[str]], list[Vector]]:
        if all(isinstance(line, str) and "\n" in line for line in lines):
            return self.predict_lines([line.partition("\n")[0] for line in lines], k, threshold,
                                      on_unicode_error)
        answers = [self.predict(line, k, threshold, on_unicode_error) for line in lines]
        return ([[label for _, label in best] for best in answers],
                [np.array([value for value, _ in best], np.float32) for best in answers])

    def test(self, path: Path, k: int, threshold: float) -> tuple[int, float, float]:
        return self.run_test(path, k, threshold).summary()

    def testLabel(self, path: Path, k: int, threshold: float) -> dict[str, dict[str, float]]:
        tallies = self.run_test(path, k, threshold).tallies()
        return {label: {"precision": precision, "recall": recall, "f1score": f1}
                for label, (_, precision, recall, f1) in zip(self.label_ids, tallies)}
