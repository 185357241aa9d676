"""gensim's models, with wordkiln's trainer."""

import collections
import contextlib
import math
from collections.abc import Iterable, Iterator
from typing import Any

import gensim.models
import numpy as np

from .._progress import quiet
from . import _training
from ._corpus import Passes, Scan, Sentences, file_of
from ._tables import SubwordInput, WordInput


@contextlib.contextmanager
def _quick_attributes(wv: Any) -> Iterator[None]:
    """gensim checks an attribute's type again for each word, which is half the time it takes to
    choose a vocabulary. Meanwhile it checks only when the attribute's array has to grow."""
    checked = wv.set_vecattr

    def set_vecattr(key: Any, attr: str, val: Any) -> None:
        values = wv.expandos.get(attr, ())
        if len(values) == len(wv.index_to_key):
            values[wv.get_index(key)] = val
        else:
            checked(key, attr, val)

    wv.set_vecattr = set_vecattr
    try:
        yield
    finally:
        del wv.set_vecattr


class Word2Vec(gensim.models.Word2Vec):  # type: ignore[misc]
    """`gensim.models.Word2Vec`, with the same arguments, attributes and methods.

    `cbow_mean=0` raises ValueError. `batch_words` has no effect.
    """

    _gensim_class: Any = gensim.models.Word2Vec
    # While the constructor runs, the pass that counted the words is kept here to train on.
    _scans: list[Scan] | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._scans = []
        try:
            super().__init__(*args, **kwargs)
        finally:
            self.__dict__.pop("_scans", None)

    def scan_vocab(self, corpus_iterable: Sentences | None = None, corpus_file: Any = None,
                   progress_per: int = 10000, workers: int | None = None,
                   trim_rule: Any = None) -> tuple[int, int]:
        """Counts the tokens into `raw_vocab`, and gives the numbers of tokens and of sentences."""
        if self.max_vocab_size:  # which words survive depends on gensim's way of pruning
            totals: tuple[int, int] = super().scan_vocab(corpus_iterable, corpus_file,
                                                         progress_per, workers, trim_rule)
            return totals
        scan = Scan(corpus_iterable, file_of(corpus_iterable, corpus_file),
                    quiet(_training.threads_of(self)))
        if scan.has_plain_strings:
            self._warn_of_plain_strings()
        self.raw_vocab = collections.defaultdict(int, scan.counts())
        if self._scans is not None:
            self._scans.append(scan)
        return scan.text.tokens, scan.text.records

    def prepare_vocab(self, *args: Any, **kwargs: Any) -> Any:
        """Chooses the vocabulary from `raw_vocab`, by gensim's own rules."""
        with _quick_attributes(self.wv):
            return super().prepare_vocab(*args, **kwargs)

    def _warn_of_plain_strings(self) -> None:
        self._scan_vocab([""], 1, None)  # in gensim's own words

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        """gensim's table for drawing negatives, without its loop. Training does not read it."""
        counts = np.asarray(self.wv.expandos.get("count", ()), np.float64)[:len(self.wv)]
        sums = np.cumsum(counts ** float(self.ns_exponent))
        self.cum_table = np.round(sums / sums[-1:] * domain).astype(np.uint32)

    def create_binary_tree(self) -> None:
        """Gives each word its Huffman code."""
        # gensim names the words by their positions there, and would take those for tokens.
        keys, self.wv.key_to_index = self.wv.key_to_index, {}
        try:
            super().create_binary_tree()
        finally:
            self.wv.key_to_index = keys

    def init_weights(self) -> None:
        """Starts the weights as wordkiln does, which saves the first epoch or so."""
        super().init_weights()
        for table in self._random_tables():
            table *= math.sqrt(self.vector_size)
        self.score_offset = 0.0
        if self.negative > 0:
            self.syn1neg[...] = self.wv.vectors
            self.score_offset = -math.log(self.negative)

    def _random_tables(self) -> list[Any]:
        return [self.wv.vectors]

    def _started_here(self) -> bool:
        """Whether the counts tell how well each word has been trained."""
        return hasattr(self, "score_offset") and len(self.wv.vectors_lockf) == 1

    def _input(self) -> WordInput | SubwordInput:
        return WordInput(self.wv)

    def train(self, corpus_iterable: Sentences | None = None, corpus_file: Any = None,
              total_examples: int | None = None, total_words: int | None = None,
              epochs: int | None = None, start_alpha: float | None = None,
              end_alpha: float | None = None, word_count: int = 0, queue_factor: int = 2,
              report_delay: float = 1.0, compute_loss: bool = False,
              callbacks: Iterable[Any] = ()) -> tuple[int, int]:
        """As gensim's. Gives the words that subsampling is expected to keep, and all words.

        `queue_factor` and `report_delay` have no effect.
        """
        if word_count:
            raise ValueError("word_count is not supported; start_alpha sets the rate to go on at")
        self.alpha: float = start_alpha or self.alpha
        self.min_alpha: float = end_alpha or self.min_alpha
        self._check_training_sanity(epochs=epochs, total_examples=total_examples,
                                    total_words=total_words)
        self._check_corpus_sanity(corpus_iterable=corpus_iterable, corpus_file=corpus_file,
                                  passes=epochs)
        _training.check_settings(self)
        self.epochs = epochs
        self.compute_loss = compute_loss
        self.running_training_loss = 0.0

        callbacks = list(callbacks)
        scans = self.__dict__.pop("_scans", None)
        passes = Passes(corpus_iterable, corpus_file, scans.pop() if scans else None,
                        may_be_edited=bool(callbacks))
        for callback in callbacks:
            callback.on_train_begin(self)
        totals = _training.train_epochs(self, passes, callbacks, total_examples, total_words,
                                        quiet(_training.threads_of(self)))
        self.train_count += 1
        self.add_lifecycle_event("train", msg=f"wordkiln trained on {totals[1]} raw words")
        for callback in callbacks:
            callback.on_train_end(self)
        return totals

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Saves it as gensim's own class, so that the file opens without wordkiln."""
        if "_gensim_class" not in vars(type(self)):
            super().save(*args, **kwargs)
            return
        plain = object.__new__(self._gensim_class)
        plain.__dict__ = self.__dict__
        plain.save(*args, **kwargs)

    @classmethod
    def load(cls, *args: Any, **kwargs: Any) -> Any:
        """Opens a model that this class or gensim's has saved, ready to be trained further."""
        return _adopted(super().load(*args, **kwargs))


class FastText(Word2Vec, gensim.models.FastText):  # type: ignore[misc]
    """`gensim.models.FastText`, with the same arguments, attributes and methods.

    `cbow_mean=0` raises ValueError. `batch_words` has no effect.
    """

    _gensim_class: Any = gensim.models.FastText

    def _random_tables(self) -> list[Any]:
        wv = self.wv
        return [wv.vectors_vocab, wv.vectors_ngrams, *([wv.vectors] if wv.bucket else [])]

    def _started_here(self) -> bool:
        return hasattr(self, "score_offset") and len(self.wv.vectors_vocab_lockf) == 1

    def _input(self) -> WordInput | SubwordInput:
        return SubwordInput(self.wv) if self.wv.bucket else WordInput(self.wv, "vectors_vocab")


def _adopted(model: Any) -> Any:
    for ours in (Word2Vec, *Word2Vec.__subclasses__()):
        if type(model) is vars(ours).get("_gensim_class"):
            model.__class__ = ours
    return model


def load_facebook_model(path: Any, encoding: str = "utf-8") -> FastText:
    """Opens word vectors in fastText's format, ready to be trained further."""
    model: FastText = _adopted(gensim.models.fasttext.load_facebook_model(path, encoding=encoding))
    return model
