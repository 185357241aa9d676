"""The model that fastText's functions return."""

import itertools
import os
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

import wordkiln

from .. import _native
from . import _training
from ._arguments import Arguments, Path, with_values
from ._core import Core, Vector
from ._meter import _Meter
from ._text import EOS, decoded, tokenize

Counted = list[str] | tuple[list[str], NDArray[np.int64]]


class _FastText:
    """A classifier or word vectors. Its training arguments, such as `dim`, are attributes.

    Threads may share it, and it pickles. `on_unicode_error` is the `errors` of `bytes.decode`, for
    the words and labels of a model that are not UTF-8.
    """

    def __init__(self, model_path: Path | None = None, args: object = None) -> None:
        if args is not None:
            raise TypeError("args is not supported; use train_supervised or train_unsupervised")
        self.f = Core()
        self._words: list[str] | None = None
        self._labels: list[str] | None = None
        if model_path is not None:
            self.f.loadModel(model_path)

    @classmethod
    def _trained_with(cls, trained: _native.TrainedModel, arguments: Arguments) -> "_FastText":
        model = cls()
        model.f.hold(wordkiln.Model(trained), arguments)
        return model

    def __getattr__(self, name: str) -> Any:
        if name not in Arguments.__dataclass_fields__:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self.f.getArgs(), name)

    def to_wordkiln(self) -> wordkiln.Model:
        """The same model, with wordkiln's own interface."""
        return self.f.model

    # Labels

    @overload
    def predict(self, text: str, k: int = 1, threshold: float = 0.0,
                on_unicode_error: str = "strict", *,
                threads: int = 0) -> tuple[tuple[str, ...], NDArray[np.float64]]: ...

    @overload
    def predict(self, text: list[str], k: int = 1, threshold: float = 0.0,
                on_unicode_error: str = "strict", *,
                threads: int = 0) -> tuple[list[list[str]], list[Vector]]: ...

    def predict(self, text: str | list[str], k: int = 1, threshold: float = 0.0,
                on_unicode_error: str = "strict", *, threads: int = 0) -> tuple[Any, Any]:
        """The `k` likeliest labels of a line that reach `threshold`, and their probabilities.

        `k=-1` asks for all. For a list of lines it gives a list of each, and uses up to `threads`
        threads; 0 is one for each CPU. A line must not hold a newline.
        """
        core = self.f
        if isinstance(text, list):
            return core.predict_lines(text, k, threshold, on_unicode_error, threads)
        labels, probabilities = core.classifier.one(text, k, threshold)
        if core.has_broken_labels:
            labels = tuple(decoded(label, on_unicode_error) for label in labels)
        return labels, np.array(probabilities)

    def test(self, path: Path, k: int = 1, threshold: float = 0.0) -> tuple[int, float, float]:
        """How many lines of a file have a known label, and the precision and recall on those."""
        return self.f.test(path, k, threshold)

    def test_label(self, path: Path, k: int = 1,
                   threshold: float = 0.0) -> dict[str, dict[str, float]]:
        """Each label's `precision`, `recall` and `f1score` on a file."""
        return self.f.testLabel(path, k, threshold)

    def get_meter(self, path: Path, k: int = -1) -> _Meter:
        """Scores a file once, to read precision and recall at any threshold."""
        return _Meter(list(self.f.label_ids), self.f.run_test(path, k, 0, keeps_outcomes=True))

    # Vectors

    def get_dimension(self) -> int:
        return self.f.getArgs().dim

    def get_word_vector(self, word: str) -> Vector:
        """The mean of the rows of `get_subwords`; zeros if there are none."""
        return self.f.tables.word_vector(word)

    def __getitem__(self, word: str) -> Vector:
        return self.get_word_vector(word)

    def get_sentence_vector(self, text: str) -> Vector:
        """The vector that a classifier classifies, or else the mean of the words' unit vectors."""
        if self.f.is_supervised:
            return self.f.classifier.hidden(text)
        return self.f.tables.sentence_vector(text)

    def get_nearest_neighbors(self, word: str, k: int = 10,
                              on_unicode_error: str = "strict") -> list[tuple[float, str]]:
        """The `k` nearest other words, each after its cosine."""
        return self.f.getNN(word, k, on_unicode_error)

    def get_analogies(self, wordA: str, wordB: str, wordC: str, k: int = 10,
                      on_unicode_error: str = "strict") -> list[tuple[float, str]]:
        """The `k` words nearest to A - B + C, each after its cosine."""
        return self.f.getAnalogies(wordA, wordB, wordC, k, on_unicode_error)

    # Tables

    def is_quantized(self) -> bool:
        return self.f.isQuant()

    def get_input_vector(self, ind: int) -> Vector:
        """One row of the input matrix, of a quantized model too."""
        return self.f.tables.input_row(ind)

    def get_input_matrix(self) -> Vector:
        """A copy of the input matrix: a row for each word, and then for each bucket."""
        return self.f.getInputMatrix()

    def get_output_matrix(self) -> Vector:
        """A copy of the output matrix: a row for each of `labels`."""
        return self.f.getOutputMatrix()

    def set_matrices(self, input_matrix: NDArray[Any], output_matrix: NDArray[Any]) -> None:
        """Replaces both matrices with others of as many rows, and of any one width."""
        self.f.setMatrices(input_matrix, output_matrix)

    # The dictionary

    @property
    def words(self) -> list[str]:
        if self._words is None:
            self._words = self.f.getVocab("strict")[0]
        return self._words

    @property
    def labels(self) -> list[str]:
        if self._labels is None:
            self._labels = self.f.getLabels("strict")[0] if self.f.is_supervised else self.words
        return self._labels

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.f.model._trained.words.find(word) is not None

    def get_words(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Counted:
        """The vocabulary, and with `include_freq` an array of its counts."""
        words, counts = self.f.getVocab(on_unicode_error)
        return (words, np.array(counts, np.int64)) if include_freq else words

    def get_labels(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Counted:
        """As `get_words`, for the labels. Those of word vectors are their words."""
        if not self.f.is_supervised:
            return self.get_words(include_freq, on_unicode_error)
        labels, counts = self.f.getLabels(on_unicode_error)
        return (labels, np.array(counts, np.int64)) if include_freq else labels

    def get_word_id(self, word: str) -> int:
        """Its place in `words`, or -1. The labels are numbered on after the words."""
        return self.f.getWordId(word)

    def get_label_id(self, label: str) -> int:
        """Its place in `labels`, or -1."""
        return self.f.getLabelId(label)

    def get_subword_id(self, subword: str) -> int:
        """The input row that an n-gram is hashed to, or -1 if `quantize` has cut that off."""
        return self.f.getSubwordId(subword)

    def get_subwords(self, word: str,
                     on_unicode_error: str = "strict") -> tuple[list[str], NDArray[np.int64]]:
        """The word, if it is known, and its character n-grams; and the input rows they have."""
        subwords, rows = self.f.getSubwords(word, on_unicode_error)
        return subwords, np.array(rows, np.int64)

    def get_line(self, text: str | list[str], on_unicode_error: str = "strict") -> tuple[Any, Any]:
        """A line's words, which end in `EOS`, and its known labels; for a list, a list of each."""
        if isinstance(text, list):
            lines = [self._split_line(line, on_unicode_error) for line in text]
            return [words for words, _ in lines], [labels for _, labels in lines]
        return self._split_line(text, on_unicode_error)

    def _split_line(self, line: str, on_unicode_error: str) -> tuple[list[str], list[str]]:
        tokens = tokenize(line)
        if "\n" in line:
            raise ValueError("get_line takes one line at a time; remove the '\\n'")
        words, labels = [], []
        for token in itertools.takewhile(EOS.__ne__, tokens):
            if token in self.f.label_ids:
                labels.append(decoded(token, on_unicode_error))
            elif not token.startswith(self.f.getArgs().label) or token in self:
                words.append(decoded(token, on_unicode_error))
        return [*words, EOS], labels

    # Files

    def save_model(self, path: Path) -> None:
        """Writes fastText's format, atomically."""
        self.f.saveModel(path)

    def quantize(self, input: Path | None = None, qout: bool = False, cutoff: int = 0,
                 retrain: bool = False, epoch: int | None = None, lr: float | None = None,
                 thread: int | None = None, verbose: int | None = None, dsub: int = 2,
                 qnorm: bool = False) -> None:
        """Makes this classifier smaller, with a byte for each `dsub` weights.

        `cutoff` keeps that many words and n-grams, and `retrain` then trains on `input` again.
        `qnorm` codes each row's length apart, and `qout` codes the output matrix too.
        """
        trained = self.f.supervised_model()
        if retrain and not input:
            raise ValueError("retrain needs input, the file to train on")
        given = {"input": input, "epoch": epoch, "lr": lr, "thread": thread, "verbose": verbose}
        if not all(label.startswith(self.f.getArgs().label) for label in self.f.label_ids):
            # fastText's files do not say what marked a label. Each must keep a name after it.
            given["label"] = os.path.commonprefix([label[:-1] for label in self.f.label_ids])
        arguments = with_values(self.f.getArgs(), {name: value for name, value in given.items()
                                                   if value is not None})
        smaller = _training.quantize(trained, arguments, cutoff=cutoff, retrain=bool(retrain),
                                     dsub=dsub, qnorm=bool(qnorm), qout=bool(qout))
        self.f.hold(wordkiln.Model(smaller), self.f.getArgs())
        self._words = None
