"""Searching documents, and recommending items."""

from __future__ import annotations

import json
import numbers
from collections.abc import Iterable, Mapping
from typing import Any, Literal, overload

import numpy as np

from . import _native
from ._data import Texts, is_missing, is_one_text, paths_in, queries_of, source_of
from ._options import count_of, reading_of
from ._progress import quiet, warn

Pooling = Literal["mean", "weighted"]
RankBy = Literal["cosine", "context"]
Id = str | int | float
Results = list[tuple[Id, float]]
Items = list[tuple[str, float]]


def _typed(name: str, is_number: bool) -> Id:
    """An id with the type that it had in the data."""
    typed: Id = json.loads(name) if is_number else name
    return typed


class DocumentIndex:
    """The vectors of some documents, from `Model.index`. Threads may share it."""

    def __init__(self, search: _native.DocumentSearch, has_ids: bool) -> None:
        self._search = search
        self._has_ids = has_ids

    def __len__(self) -> int:
        return len(self._search)

    @overload
    def search(self, queries: str | bytes | None, k: int = 10, *,
               threads: int | None = None) -> Results: ...

    @overload
    def search(self, queries: Texts, k: int = 10, *,
               threads: int | None = None) -> list[Results]: ...

    def search(self, queries: Any, k: int = 10, *,
               threads: int | None = None) -> Results | list[Results]:
        """The `k` nearest documents, as (id, cosine) pairs; for many queries, a list of those.

        An id is the document's `id_field`, or else its position from 0. A query with no known word
        gets an empty list, and a warning.
        """
        found = self._search.find(queries_of(queries, reading_of({})), count_of("k", k),
                                  quiet(threads))
        results: list[Results] = [
            [(_typed(*self._search.id(document)) if self._has_ids else document, score)
             for document, score in pairs] for _, _, pairs in found]
        return results[0] if is_one_text(queries) else results


def _item(value: object) -> object:
    """pandas makes whole numbers floats as soon as one is missing."""
    return int(value) if isinstance(value, (float, np.floating)) and value.is_integer() else value


def known_items(words: _native.Vectors, among: Iterable[object]) -> list[int]:
    if isinstance(among, (str, bytes)):
        raise TypeError("`among` must be a collection of items, not one str")
    ids = [words.find(item if isinstance(item, bytes) else str(_item(item))) for item in among]
    known = [number for number in ids if number is not None]
    if not ids:
        raise ValueError("`among` is empty; leave it out to answer with any item")
    if not known:
        raise ValueError("none of the items of `among` is in the model")
    if len(known) < len(ids):
        warn(f"{len(ids) - len(known)} of the {len(ids)} items of `among` are not in the model")
    return known


def _is_one_history(histories: Any) -> bool:
    is_flat = isinstance(histories, (list, tuple)) or getattr(histories, "ndim", None) == 1
    return is_flat and paths_in(histories) is None and all(
        isinstance(_item(item), (str, bytes, numbers.Integral)) or is_missing(item)
        for item in histories)


def recommend(recommender: _native.Recommender, names: list[str], histories: Any, k: int,
              threads: int | None,
              reading: Mapping[str, object]) -> Items | list[Items] | dict[Id, Items]:
    is_one = is_one_text(histories) or _is_one_history(histories)
    if is_one:
        histories = [histories if is_one_text(histories) else [*map(_item, histories)]]
    found = recommender.recommend(source_of(histories, None, reading_of(reading)),
                                  count_of("k", k), quiet(threads))
    rankings = [[(names[item], score) for item, score in pairs] for _, _, pairs in found]
    if is_one:
        return rankings[0]
    if not (reading.get("group_by") or reading.get("id_field")):
        return rankings
    return {_typed(name, is_number): items for (name, is_number, _), items in zip(found, rankings)}
