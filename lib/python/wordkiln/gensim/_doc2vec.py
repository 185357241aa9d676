"""gensim's Doc2Vec, with wordkiln's trainer."""

import math
import weakref
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

import gensim.models
import numpy as np
from gensim.models.doc2vec import TaggedDocument, TaggedLineDocument

from .. import _native
from . import _tables
from ._models import Word2Vec
from ._tables import NO_TABLE
from ._training import logger


class _Length:
    """Stands for a document's words where gensim counts only its tags."""

    def __init__(self, words: Sequence[Hashable]) -> None:
        self._length = len(words)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Hashable]:
        return iter(())


class _Untagged:
    """The words of each document. It keeps the tags of its last pass that found any."""

    def __init__(self, documents: Iterable[Any], corpus_file: Any) -> None:
        self._documents = documents if corpus_file is None else TaggedLineDocument(corpus_file)
        self.tagged: list[TaggedDocument] = []

    def __iter__(self) -> Iterator[Sequence[Hashable]]:
        tagged = []
        for document in self._documents:
            tagged.append(TaggedDocument(_Length(document.words), tuple(document.tags)))
            yield document.words
        self.tagged = tagged or self.tagged


# These are no attributes of a model, so that they stay out of its file.
# The corpus that it is being trained on.
_corpora: weakref.WeakKeyDictionary[Any, _Untagged] = weakref.WeakKeyDictionary()
# The settings that its inference was prepared for, and that inference.
_inferences: weakref.WeakKeyDictionary[Any, tuple[object, _native.GivenInference]] = (
    weakref.WeakKeyDictionary())


class _DocumentInput(_tables.WordInput):
    """The rows of the words, and those of the documents."""

    def __init__(self, model: Any, tagged: Sequence[TaggedDocument]) -> None:
        super().__init__(model.wv)
        dv = self._dv = model.dv
        self._table = _tables.trainable(_tables.weights(dv, "vectors", len(dv), dv.vector_size))
        rows = [[dv.get_index(tag) for tag in document.tags if tag in dv] for document in tagged]
        self.documents = _native.GivenDocuments(
            "dm" if model.dm else "dbow_words" if model.dbow_words else "dbow", self._table,
            np.cumsum([0, *map(len, rows)]).astype(np.uint64),
            np.array([row for own in rows for row in own], np.uint32),
            _tables.lock_factors(dv, "vectors_lockf", np.arange(len(dv))))

    def store(self) -> None:
        super().store()
        self._dv.vectors[...] = self._table
        self._dv.norms = None


class Doc2Vec(Word2Vec, gensim.models.Doc2Vec):  # type: ignore[misc]
    """`gensim.models.Doc2Vec`, with the same arguments, attributes and methods.

    `infer_vector` gives the same words the same vector, and lets other threads run. `dm_concat=1`
    and `cbow_mean=0` are left to gensim's own code, at its speed.
    """

    _gensim_class: Any = gensim.models.Doc2Vec

    def _is_left_to_gensim(self) -> bool:
        return bool(self.dm and (self.dm_concat or not self.cbow_mean))

    def scan_vocab(self, corpus_iterable: Any = None,  # type: ignore[override]
                   corpus_file: Any = None, progress_per: int = 100000,
                   trim_rule: Any = None) -> tuple[int, int]:
        """Counts the words and the tags, and gives the numbers of words and of documents."""
        totals: tuple[int, int]
        if self.max_vocab_size or self._is_left_to_gensim():
            totals = gensim.models.Doc2Vec.scan_vocab(self, corpus_iterable, corpus_file,
                                                      progress_per, trim_rule)
            return totals
        words = _Untagged(corpus_iterable, corpus_file)
        totals = super().scan_vocab(words)
        counts = self.raw_vocab
        self._scan_vocab(words.tagged, progress_per, None)
        self.raw_vocab = counts
        if self._scans is not None:
            _corpora[self] = words
        return totals

    def _warn_of_plain_strings(self) -> None:
        self._scan_vocab([TaggedDocument("", [])], 1, None)

    def init_weights(self) -> None:
        """Starts with output rows that are not zero, which saves the first epoch or so."""
        gensim.models.Doc2Vec.init_weights(self)
        if self._is_left_to_gensim():
            return
        self.wv.vectors *= math.sqrt(self.vector_size)
        self.score_offset = 0.0  # so that gensim infers alike from a saved model
        if self.negative > 0:
            self.syn1neg[...] = self.wv.vectors

    def _input(self) -> _DocumentInput:
        return _DocumentInput(self, _corpora[self].tagged)

    def train(self, corpus_iterable: Any = None, corpus_file: Any = None, *args: Any,
              **kwargs: Any) -> Any:
        """As gensim's."""
        if self._is_left_to_gensim():
            logger.warning("dm_concat=1 and cbow_mean=0 are trained by gensim, at its speed")
            return gensim.models.Doc2Vec.train(self, corpus_iterable, corpus_file, *args, **kwargs)
        self._check_corpus_sanity(corpus_iterable=corpus_iterable, corpus_file=corpus_file)
        if not self._scans:
            _corpora[self] = _Untagged(corpus_iterable, corpus_file)
        is_list = type(corpus_iterable) in (list, tuple)  # and so the same in every epoch
        try:
            super().train(list(_corpora[self]) if is_list else _corpora[self], None, *args,
                          **kwargs)
        finally:
            del _corpora[self]
        return None

    def _inference(self) -> _native.GivenInference:
        settings = (len(self.wv), self.train_count, self.corpus_total_words, self.sample, self.hs,
                    self.negative, self.ns_exponent, self.window, self.shrink_windows)
        kept = _inferences.get(self)
        if kept is None or kept[0] != settings:
            offsets, points, codes = _tables.paths(self)
            kept = _inferences[self] = settings, _native.GivenInference(
                self.wv.expandos["count"].astype(np.uint64), _tables.keep_chances(self),
                offsets.astype(np.uint64), points.astype(np.uint32), (1 - codes).astype(np.uint8),
                int(self.negative), float(self.ns_exponent), int(self.window),
                bool(self.shrink_windows))
        return kept[1]

    def infer_vector(self, doc_words: Iterable[Hashable], alpha: float | None = None,
                     min_alpha: float | None = None, epochs: int | None = None) -> _tables.Table:
        """A vector for a new document. Without a known word it is zero, and a warning is logged."""
        if isinstance(doc_words, str) or self._is_left_to_gensim():
            theirs: _tables.Table = super().infer_vector(doc_words, alpha, min_alpha, epochs)
            return theirs
        words = [word for word in map(self.wv.key_to_index.get, doc_words) if word is not None]
        if not words:
            logger.warning("the document has no known word, so its vector is zero")
            return np.zeros(self.dv.vector_size, np.float32)
        return self._inference().infer(
            words, self.wv.vectors if self.dm else NO_TABLE,
            self.syn1neg if self.negative else NO_TABLE, self.syn1 if self.hs else NO_TABLE,
            int(epochs or self.epochs or 1), float(alpha or self.alpha),
            float(min_alpha or self.min_alpha), int(self.seed) % 2**64)
