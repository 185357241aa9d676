"""A trained model."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable
from functools import cached_property
from multiprocessing.reduction import ForkingPickler
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from . import _native, _pickling, _search
from ._data import (Data, Labels, Texts, is_one_text, paths_in, queries_of, rows_of_pairs,
                    source_of, sources_of)
from ._keywords import ReadingKeywords
from ._options import FilePath, count_of, path_bytes, reading_of, share_of
from ._progress import Progress, quiet, reporting
from ._search import DocumentIndex, Pooling, RankBy

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from typing_extensions import Unpack

Ranking = list[tuple[str, float]]
Table = Literal["input", "output", "documents"]

# So few texts are answered sooner than threads are started for them.
_FEW_TEXTS = 32


def _eval_options(task: str | None, restrict_vocab: int | None, k: int | None,
                  threshold: float | None, at_precision: float | None = None,
                  per_label: bool = False, pooling: Pooling = "weighted", by: RankBy | None = None,
                  hold_out_last: bool = False) -> _native.EvalOptions:
    return _native.EvalOptions(
        task or "", None if restrict_vocab is None else count_of("restrict_vocab", restrict_vocab),
        None if k is None else count_of("k", k),
        None if threshold is None else share_of("threshold", threshold),
        None if at_precision is None else share_of("at_precision", at_precision), bool(per_label),
        pooling, by, bool(hold_out_last))


def _word(word: object) -> str | bytes:
    """Whole numbers are words too, as in training."""
    if isinstance(word, (str, bytes)):
        return word
    if isinstance(word, (int, np.integer)):
        return str(int(word))
    raise TypeError(f"a word must be a str or an int, not {type(word).__name__}")


class Model:
    """Word vectors, a classifier, a regressor or a next-word model, from `train`, `tune` or `load`.

    A model never changes. Threads may share it, and it can be pickled.

    Where a method takes `texts`, they may be an iterable of texts or of token lists, a table, a
    sparse matrix or the `Path` of a file. A str is one text, and gets one answer. None and NaN
    count as empty texts. `threads` defaults to one for each CPU, and further keywords, such as
    `text_field`, say how a table or a file is read.
    """

    def __init__(self, trained: _native.TrainedModel,
                 origin: _pickling.Origin | None = None) -> None:
        if not isinstance(trained, _native.TrainedModel):
            raise TypeError("a Model comes from wordkiln.train or wordkiln.load")
        self._trained = trained
        self._origin = origin
        self._searches: dict[tuple[str, str | None], _native.NearestWords] = {}
        self._recommenders: dict[str, _native.Recommender] = {}

    def __repr__(self) -> str:
        labels = len(self._trained.labels)
        return (f"<wordkiln.Model {self._trained.options.model}: {len(self._trained.words)} words"
                + (f", {labels} labels>" if labels else ">"))

    def __reduce__(self) -> tuple[Callable[..., Model], tuple[object, ...]]:
        return _restore, (self._trained.to_bytes(), self._origin and tuple(self._origin))

    def __copy__(self) -> Model:
        return self

    def __deepcopy__(self, memo: object) -> Model:
        return self

    @property
    def info(self) -> dict[str, Any]:
        """What `wordkiln info --json` prints: the kind, sizes, tensors and history."""
        return dict(json.loads(self._trained.info_json()))

    @property
    def config(self) -> str | None:
        """The YAML that trains this model again. A file of vectors has none."""
        return self._trained.config()

    @cached_property
    def labels(self) -> list[str]:
        """A classifier's labels, without `__label__`, in the order of `predict_proba`."""
        return self._trained.labels.names()

    @cached_property
    def words(self) -> list[str]:
        """The vocabulary, in the order of `vectors`."""
        return self._trained.words.names()

    @cached_property
    def _predictor(self) -> _native.Predictor:
        return _native.Predictor(self._trained)

    @cached_property
    def _vectors(self) -> _native.Vectors:
        return _native.Vectors(self._trained, "")

    @cached_property
    def _documents(self) -> _native.Vectors:
        return _native.Vectors(self._trained, "documents")

    def _nearest(self, by: str = "cosine", table: str | None = None) -> _native.NearestWords:
        if (by, table) not in self._searches:
            vectors = self._vectors if table is None else _native.Vectors(self._trained, table)
            self._searches[by, table] = _native.NearestWords(vectors, by, quiet())
        return self._searches[by, table]

    @cached_property
    def _is_regressor(self) -> bool:
        return self._trained.is_regressor

    # The type of an answer depends on the model, so `Any` stands for a regressor's.
    @overload
    def predict(self, text: str | bytes | None, k: int = 1,
                threshold: float = 0) -> Ranking | Any: ...

    @overload
    def predict(self, text: Texts, k: int = 1, threshold: float = 0, *, threads: int | None = None,
                **reading: Unpack[ReadingKeywords]) -> list[Ranking] | Any: ...

    def predict(self, text: Any, k: int = 1, threshold: float = 0, *, threads: int | None = None,
                **reading: Any) -> Any:
        """The `k` likeliest labels, or next words, whose probability reaches `threshold`.

        Gives (label, probability) pairs, likeliest first; for many texts, a list of those lists.
        `k=-1` asks for all. A regressor gives a float; for many texts, an array.
        """
        predictor = self._predictor
        # The usual types are left to the extension to check, since one text takes so little time.
        if type(k) is not int:
            k = count_of("k", k, least=-1)
        if type(threshold) not in (int, float):
            threshold = share_of("threshold", threshold)
        if self._is_regressor:
            if k != 1 or threshold != 0:
                raise ValueError("a regressor gives one score; leave out `k` and `threshold`")
            if is_one_text(text):
                return predictor.estimate_one(text)
            return predictor.estimate_many(queries_of(text, reading_of(reading)), quiet(threads))
        if not reading:
            if isinstance(text, str):
                return predictor.one(text, k, threshold)
            if isinstance(text, list) and len(text) <= _FEW_TEXTS and not paths_in(text):
                return [predictor.one(each, k, threshold) for each in text]
        rankings = predictor.many(queries_of(text, reading_of(reading)), k, threshold,
                                  quiet(threads))
        return rankings[0] if is_one_text(text) else rankings

    def predict_proba(self, texts: str | Texts, labels: Iterable[str] | None = None, *,
                      threads: int | None = None,
                      **reading: Unpack[ReadingKeywords]) -> NDArray[np.float32]:
        """A row for each text, with the probability of each of `self.labels`, or of `labels`."""
        if not self.labels:
            raise ValueError(f"predict_proba is for classifiers, and {self!r} is not one")
        named = [labels] if isinstance(labels, str) else labels
        classes = [] if named is None else [self._predictor.find_class(name) for name in named]
        if labels is not None and not classes:
            raise ValueError("`labels` is empty; leave it out to get all")
        rows = self._predictor.probabilities(queries_of(texts, reading_of(reading)), classes,
                                             quiet(threads))
        return rows[0] if is_one_text(texts) else rows

    def perplexity(self, texts: str | Texts, *, threads: int | None = None,
                   **reading: Unpack[ReadingKeywords]) -> NDArray[np.float64]:
        """Each text's perplexity under a next-word model. That of an empty text is NaN."""
        if self._trained.options.model != "lm":
            raise ValueError(f"perplexity is for next-word models, and {self!r} is not one")
        scores = _native.perplexities(self._trained, queries_of(texts, reading_of(reading)),
                                      quiet(threads))
        return scores[0] if is_one_text(texts) else scores

    def evaluate(self, data: Data, labels: Labels | None = None, *, task: str | None = None,
                 k: int | None = None, threshold: float | None = None,
                 at_precision: float | None = None, per_label: bool = False,
                 restrict_vocab: int | None = None, pooling: Pooling = "weighted",
                 by: RankBy | None = None, hold_out_last: bool = False,
                 threads: int | None = None, progress: Progress = False,
                 **reading: Unpack[ReadingKeywords]) -> dict[str, Any]:
        """Scores the model, and gives what `wordkiln eval --json` prints.

        `data` and `labels` are as for `train`, so a str is a path. Several files give one result.
        The options are those of `wordkiln eval`. With `task="sentence-similarity"`, `data` may
        also be rows of two texts and a rating.
        """
        options = _eval_options(task, restrict_vocab, k, threshold, at_precision, per_label,
                                pooling, by, hold_out_last)
        if task == "sentence-similarity":
            data = rows_of_pairs(data)
        source = source_of(data, labels, reading_of(reading))
        with reporting(progress, threads) as context:
            try:
                return dict(json.loads(_native.evaluate(self._trained, source, options, context)))
            except _native.DataError as error:
                if task or self.labels or len(getattr(data, "columns", ())) != 3:
                    raise
                raise _native.DataError(
                    f'{error}; for rated pairs of texts, give task="sentence-similarity"') from None

    @cached_property
    def vectors(self) -> NDArray[np.float32]:
        """A read-only row for each of `words`.

        It is a view of the model's table, and keeps that alive. With subwords or after `quantize`
        the rows must be computed, which happens once.
        """
        return self._vectors.matrix()

    def __getitem__(self, word: str | int) -> NDArray[np.float32]:
        """A word's vector. With subwords, unknown words have one too."""
        return self._vectors.at(_word(word))

    def __contains__(self, word: object) -> bool:
        """Whether the vocabulary has the word, as typed or as the tokenizer would store it."""
        known = isinstance(word, (str, bytes, int, np.integer))
        return known and self._vectors.find(_word(word)) is not None

    __iter__ = None  # or Python would look up the words 0, 1, 2...

    @overload
    def neighbors(self, word: str | int,  # type: ignore[overload-overlap]
                  k: int = 10, *, by: RankBy = "cosine",
                  vectors: Table | None = None) -> Ranking: ...

    @overload
    def neighbors(self, word: Iterable[str | int], k: int = 10, *, by: RankBy = "cosine",
                  vectors: Table | None = None) -> list[Ranking]: ...

    def neighbors(self, word: Any, k: int = 10, *, by: RankBy = "cosine",
                  vectors: Table | None = None) -> Ranking | list[Ranking]:
        """The `k` nearest words with their cosines; for many words, a list of those lists.

        By "context" they are those that occur near it. With `vectors="documents"`, they are a
        doc2vec model's documents.
        """
        is_one = isinstance(word, (str, bytes)) or not isinstance(word, Iterable)
        queries = [[(_word(each), 1.0)] for each in ([word] if is_one else word)]
        rankings = self._nearest(by, vectors).find(queries, count_of("k", k), quiet())
        return rankings[0] if is_one else rankings

    def analogy(self, a: str | int, b: str | int, c: str | int, k: int = 10) -> Ranking:
        """`a` is to `b` as `c` is to these words, the best first."""
        query = [(_word(b), 1.0), (_word(c), 1.0), (_word(a), -1.0)]
        return self._nearest().find([query], count_of("k", k), quiet())[0]

    def similarity(self, a: str | int, b: str | int) -> float:
        """The cosine of two words' vectors."""
        return self._vectors.similarity(_word(a), _word(b))

    def embed(self, texts: str | Texts, *, pooling: Pooling = "mean", threads: int | None = None,
              **reading: Unpack[ReadingKeywords]) -> NDArray[np.float32]:
        """A vector for each text, as `wordkiln vectors --sentences` gives."""
        rows = _native.embed(self._trained, queries_of(texts, reading_of(reading)), pooling,
                             quiet(threads))
        return rows[0] if is_one_text(texts) else rows

    @cached_property
    def documents(self) -> list[str]:
        """The ids of a doc2vec model's documents, in the order of `document_vectors`."""
        return self._documents.names()

    @cached_property
    def document_vectors(self) -> NDArray[np.float32]:
        """A read-only row for each of `documents`, as it was trained."""
        return self._documents.matrix()

    def index(self, documents: Data, *, pooling: Pooling = "weighted", threads: int | None = None,
              progress: Progress = None, **reading: Unpack[ReadingKeywords]) -> DocumentIndex:
        """Embeds documents, to `search` them. They are as the data of `train`: a str is a path."""
        with reporting(progress, threads) as context:
            search = _native.DocumentSearch(
                self._trained, source_of(documents, None, reading_of(reading)), pooling, context)
        return DocumentIndex(search, bool(reading.get("id_field") or reading.get("group_by")))

    def search(self, documents: Data, queries: str | Texts, k: int = 10, *,
               pooling: Pooling = "weighted", threads: int | None = None,
               **reading: Unpack[ReadingKeywords]) -> Any:
        """`index(documents).search(queries, k)`. Keep the index to search them again."""
        index = self.index(documents, pooling=pooling, threads=threads, **reading)
        return index.search(queries, k, threads=threads)

    def recommend(self, histories: str | Texts, k: int = 10, *,
                  among: Iterable[str | int] | None = None, by: RankBy = "context",
                  threads: int | None = None, **reading: Unpack[ReadingKeywords]) -> Any:
        """The `k` likeliest next items, as (item, score) pairs, without those of the history.

        A str, or a flat list of items, is one history, oldest first. Other data gets a list of
        answers or, with `group_by` or `id_field`, a dict of them. `among` limits the answers.
        """
        if among is not None:
            known = _search.known_items(self._vectors, among)
            recommender = _native.Recommender(self._trained, known, by, quiet(threads))
        elif (kept := self._recommenders.get(by)) is not None:
            recommender = kept
        else:
            recommender = _native.Recommender(self._trained, [], by, quiet(threads))
            self._recommenders[by] = recommender
        return _search.recommend(recommender, self.words, histories, k, threads, reading)

    def save(self, path: FilePath) -> None:
        """Writes a .wk file, atomically."""
        self._trained.save(path_bytes(path), False)

    def export(self, path: FilePath,
               format: Literal["word2vec", "word2vec-text", "glove", "npy", "projector",
                               "fasttext"] = "word2vec",
               *, vectors: Table | None = None,
               align_to: Model | FilePath | None = None, space_as: str = "",
               threads: int | None = None) -> None:
        """Writes the vectors for other programs or, as "fasttext", the whole model.

        `vectors` asks for one table's rows in place of the words' vectors.
        `align_to` rotates them onto another model's. `space_as` replaces a space inside a word
        or, as "fasttext", inside a label.
        """
        if format != "fasttext":
            old = None if align_to is None else model_of(align_to)._trained
            _native.export_vectors(self._trained, self._writable(path), format, vectors, old,
                                   space_as, quiet(threads))
        elif vectors is not None or align_to is not None:
            raise ValueError('format="fasttext" writes the model as it is; leave out `vectors` '
                             "and `align_to`")
        else:
            self._trained.export_fasttext(self._writable(path), space_as, quiet(threads))

    def quantize(self, path: FilePath | None = None, *, max_size: int | str | None = None,
                 method: Literal["auto", "int8", "pq"] = "auto", piece_width: int | None = None,
                 keep: int | None = None, threads: int | None = None,
                 progress: Progress = None) -> Model:
        """Gives a smaller model, and saves it if there is a `path`: as fastText's for a .ftz.

        `max_size` is in bytes, or such as "2MB". `keep` limits the words and features. Under "pq",
        `piece_width` weights share a byte.
        """
        output = None if path is None else self._writable(path)
        for_fasttext = output is not None and output.endswith(b".ftz")
        with reporting(progress, threads) as context:
            smaller = self._trained.quantize(
                method, 0 if piece_width is None else count_of("piece_width", piece_width),
                None if keep is None else count_of("keep", keep),
                None if max_size is None else _native.parse_size(str(max_size)), for_fasttext,
                context)
        if output is not None:
            smaller.save(output, for_fasttext)
        return Model(smaller)

    def report(self, path: FilePath, data: Data | None = None, labels: Labels | None = None, *,
               task: str | None = None, k: int | None = None, threshold: float | None = None,
               restrict_vocab: int | None = None, threads: int | None = None,
               **reading: Unpack[ReadingKeywords]) -> None:
        """Writes an HTML page about the model and, as for `evaluate`, how it does on `data`."""
        options = _eval_options(task, restrict_vocab, k, threshold)
        input_options = reading_of(reading)
        sources = [] if data is None else sources_of(data, labels, input_options)
        _native.write_report(self._trained, self._writable(path, paths_in(data) or ()), sources,
                             options, quiet(threads))

    def to_gensim(self) -> KeyedVectors:
        """A copy of `words` and `vectors`, with the words' counts, as gensim's own class."""
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.vectors.shape[1])
        keyed.index_to_key = list(self.words)
        keyed.key_to_index = {word: index for index, word in enumerate(self.words)}
        keyed.vectors = np.array(self.vectors, order="C")
        keyed.expandos["count"] = self._trained.words.counts().astype(np.int64)
        return keyed

    def _writable(self, path: FilePath, inputs: Iterable[FilePath] = ()) -> bytes:
        """Refuses a path that would lose this model's own file, or one of `inputs`."""
        own = [self._origin.path] if self._origin else []
        _native.check_writable(path_bytes(path), [*own, *map(path_bytes, inputs)])
        return path_bytes(path)


def load(path: FilePath) -> Model:
    """Opens a .wk file or checkpoint, or a word2vec, GloVe or fastText file.

    A .wk or fastText file is mapped, so processes that load it share its memory.
    """
    return Model(*_pickling.load(path_bytes(path)))


def model_of(model: Model | FilePath) -> Model:
    if not isinstance(model, (Model, str, os.PathLike)):
        raise TypeError(f"expected a Model or its path, not {type(model).__name__}")
    return model if isinstance(model, Model) else load(model)


# Pickles name these two functions, so they keep their names and arguments.

def _restore(content: bytes, origin: tuple[bytes, int, int, int] | None) -> Model:
    return Model(*_pickling.restore(content, origin and _pickling.Origin(*origin)))


def _reopen(origin: _pickling.Origin) -> Model:
    return Model(_pickling.reopen(origin), origin)


def _reduce_for_worker(model: Model) -> tuple[Callable[..., Model], tuple[object, ...]]:
    """A worker of multiprocessing sees the same files, so it is sent only the name."""
    if model._origin and model._origin.is_unchanged():
        return _reopen, (model._origin,)
    return model.__reduce__()


ForkingPickler.register(Model, _reduce_for_worker)
