"""A gensim model's weights, in the form that the library trains."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from .. import _native

Table = NDArray[np.float32]
NO_TABLE: Table = np.empty((0, 0), np.float32)


def weights(owner: Any, name: str, rows: int, width: int) -> Table:
    table: Table | None = getattr(owner, name, None)
    if table is None or table.shape != (rows, width):
        found = "missing" if table is None else f"of shape {table.shape}"
        raise RuntimeError(f"{name} is {found}, where the vocabulary needs {(rows, width)}; "
                           "call build_vocab first")
    if not table.flags.writeable:
        raise ValueError(f"{name} is read-only; load the model without mmap='r' to train it")
    return table


def trainable(table: Table) -> Table:
    return np.ascontiguousarray(table, np.float32)


def _joined(lists: Sequence[NDArray[Any]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Where each list starts, and their items."""
    offsets = np.cumsum([0, *map(len, lists)])
    return offsets, np.concatenate([*lists, np.empty(0, np.int64)]).astype(np.int64)


def lock_factors(owner: Any, name: str, rows: NDArray[np.int64]) -> Table:
    """gensim repeats a short array of them over the rows."""
    factors = np.asarray(getattr(owner, name, [1]), np.float32).ravel()
    if len(factors) == 0:
        raise ValueError(f"{name} is empty")
    return factors[rows % len(factors)]


class WordInput:
    """The input rows of a model whose words are one row each."""

    def __init__(self, wv: Any, name: str = "vectors") -> None:
        self._wv = wv
        self._vectors = weights(wv, name, len(wv), wv.vector_size)
        self.table = trainable(self._vectors)
        self.rates = lock_factors(wv, f"{name}_lockf", np.arange(len(wv)))
        self.offsets = self.rows = np.empty(0, np.int64)

    def store(self) -> None:
        self._vectors[...] = self.table
        self._wv.vectors = self._vectors


class SubwordInput:
    """The input rows of a FastText: those of its words, then the buckets that they use."""

    def __init__(self, wv: Any) -> None:
        words = len(wv)
        self._wv = wv
        own = weights(wv, "vectors_vocab", words, wv.vector_size)
        ngrams = weights(wv, "vectors_ngrams", wv.bucket, wv.vector_size)
        starts, buckets = _joined(wv.buckets_word)
        used, first_use, places = np.unique(buckets, return_index=True, return_inverse=True)
        order = np.argsort(first_use)  # those of frequent words first
        self._buckets = used[order]
        self.table = trainable(np.concatenate([own, ngrams[self._buckets]]))
        self.rates = np.concatenate([lock_factors(wv, "vectors_vocab_lockf", np.arange(words)),
                                     lock_factors(wv, "vectors_ngrams_lockf", self._buckets)])
        self.offsets = starts + np.arange(words + 1)
        self.rows = np.insert(words + np.argsort(order)[places], starts[:-1], np.arange(words))

    def store(self) -> None:
        wv = self._wv
        wv.vectors_vocab[...] = self.table[:len(wv)]
        wv.vectors_ngrams[self._buckets] = self.table[len(wv):]
        # The sums of `wv.adjust_vectors`, in its order, without its loop in Python.
        members = scipy.sparse.csr_matrix(
            (np.ones(len(self.rows), np.float32), self.rows, self.offsets),
            shape=(len(wv), len(self.table)))
        wv.vectors = members @ self.table / np.diff(self.offsets).astype(np.float32)[:, None]


def keep_chances(model: Any) -> NDArray[np.float64]:
    """The chance that subsampling keeps each word, which `build_vocab` has worked out."""
    if not model.sample:
        return np.ones(len(model.wv))
    return np.asarray(model.wv.expandos["sample_int"], np.float64) / (2**32 - 1)


def paths(model: Any) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """Where each word's path starts, and the paths' nodes and codes. Without `hs` all are empty."""
    if not model.hs:
        return (np.empty(0, np.int64),) * 3
    return (*_joined(model.wv.expandos["point"]), _joined(model.wv.expandos["code"])[1])


def train(model: Any, inputs: WordInput | SubwordInput, text: _native.NumberedText,
          run: _native.GivenRun, context: _native.Context) -> float:
    """Trains the model's weights in place, and gives the loss."""
    wv = model.wv
    words = len(wv)
    output = nodes = NO_TABLE
    offsets, points, codes = paths(model)
    if model.negative:
        output = trainable(weights(model, "syn1neg", words, wv.vector_size))
    if model.hs:
        # gensim numbers the nodes from the least used up to the root, and has a row to spare.
        nodes = trainable(weights(model, "syn1", words, wv.vector_size)[words - 2::-1])
    loss = _native.train_given(
        text, run, context, counts=wv.expandos["count"].astype(np.uint64),
        keep_chances=keep_chances(model), input=inputs.table,
        word_offsets=inputs.offsets.astype(np.uint64), word_rows=inputs.rows.astype(np.uint32),
        input_rates=inputs.rates, output=output, score_offset=getattr(model, "score_offset", 0.0),
        nodes=nodes, path_offsets=offsets.astype(np.uint64),
        path_nodes=(words - 2 - points).astype(np.uint32), path_bits=(1 - codes).astype(np.uint8),
        documents=getattr(inputs, "documents", None))
    inputs.store()
    if model.negative:
        model.syn1neg[...] = output
    if model.hs:
        model.syn1[words - 2::-1] = nodes
    wv.norms = None
    return loss
