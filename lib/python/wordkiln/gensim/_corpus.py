"""Reads gensim's corpora into numbers, as seldom as they allow."""

import os
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from gensim.models.word2vec import MAX_WORDS_IN_BATCH, LineSentence

from .. import _native
from .._options import path_bytes

Sentences = Iterable[Iterable[Hashable]]
_ABSENT = 2**32 - 1


def file_of(sentences: Sentences | None, corpus_file: Any) -> bytes | None:
    """The file that the library can read in the corpus's place."""
    if corpus_file is not None:
        return path_bytes(corpus_file)
    lines: Any = sentences
    is_whole_file = (type(lines) is LineSentence and lines.limit is None
                     and lines.max_sentence_length >= MAX_WORDS_IN_BATCH
                     and isinstance(lines.source, (str, os.PathLike)))
    return path_bytes(lines.source) if is_whole_file and os.path.isfile(lines.source) else None


class Scan:
    """One pass over a corpus whose vocabulary is not yet chosen."""

    def __init__(self, sentences: Sentences | None, path: bytes | None,
                 context: _native.Context) -> None:
        self.text = _native.NumberedText()
        self.has_plain_strings = False
        self._tokens: list[Hashable]
        if path is not None:
            self._tokens = list(self.text.add_file(path, context))
        else:
            numbers: dict[Hashable, int] = {}
            self.has_plain_strings = self.text.add_sentences(sentences, numbers, True)
            self._tokens = list(numbers)

    def counts(self) -> Iterable[tuple[Hashable, int]]:
        """In the order in which the tokens first appear."""
        return zip(self._tokens, self.text.counts().tolist())

    def finish(self, words: Mapping[Hashable, int],
               context: _native.Context) -> _native.NumberedText:
        self.text.finish(np.array([words.get(token, _ABSENT) for token in self._tokens], np.uint32),
                         context)
        return self.text


class Passes:
    """The text of each epoch.

    gensim reads a corpus again for each epoch, and some, such as random walks, then give other
    text. So it is read again here too, but only until two passes are alike.
    """

    def __init__(self, sentences: Sentences | None, corpus_file: Any, scan: Scan | None,
                 may_be_edited: bool) -> None:
        self._sentences = sentences
        self.path = file_of(sentences, corpus_file)
        self._scan = scan
        self._last: _native.NumberedText | None = None
        self._may_be_edited = may_be_edited and self.path is None
        self.repeats = (self.path is not None
                        or type(sentences) in (list, tuple) and not may_be_edited)

    def next(self, words: dict[Hashable, int], context: _native.Context) -> _native.NumberedText:
        if self._scan is not None:
            self._last, self._scan = self._scan.finish(words, context), None
        if self._last is not None and self.repeats:
            return self._last
        text = self._read(words, context)
        if self._last is not None and text.records == 0:  # an iterator that is used up
            self.repeats = True
            return self._last
        if self._last is not None and not self._may_be_edited:
            self.repeats = text.hash == self._last.hash
        self._last = text
        return text

    def _read(self, words: dict[Hashable, int], context: _native.Context) -> _native.NumberedText:
        if self.path is not None:
            return Scan(None, self.path, context).finish(words, context)
        text = _native.NumberedText()
        text.add_sentences(self._sentences, words, False)
        text.finish(np.empty(0, np.uint32), context)
        return text
