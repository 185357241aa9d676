"""A step for datatrove's pipelines."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from datatrove.pipeline.filters.base_filter import BaseFilter

from ._filter import Rules, thresholds_of
from ._model import Model, model_of
from ._options import FilePath

if TYPE_CHECKING:
    from datatrove.data import Document
    from datatrove.pipeline.writers.disk_base import DiskWriter

__all__ = ["WordkilnFilter"]

_Verdict = bool | tuple[bool, str]


class WordkilnFilter(BaseFilter):
    """Keeps the documents that pass a classifier, by the rules of `wordkiln.filter`.

    Args:
        model: The path of a classifier, wordkiln's or fastText's. Each worker maps the file, so
            they share its memory. A `Model` will do too, but is copied to each.
        keep: Labels and probabilities, as `{"en": 0.65}` or `"en:0.65"`. A document must reach one.
        drop: The same, but a document must reach none.
        annotate: Puts the scores of those labels, or else of the best one, under this key of each
            document's metadata.
        exclusion_writer: Saves the documents that are dropped.
        batch_size: How many documents are scored at once.
        threads: For each worker.
    """

    name = "wordkiln"

    def __init__(self, model: Model | FilePath, keep: Rules = (), drop: Rules = (),
                 annotate: str | None = None, exclusion_writer: DiskWriter | None = None,
                 batch_size: int = 256, threads: int = 1) -> None:
        super().__init__(exclusion_writer, batch_size)
        if not (keep or drop or annotate):
            raise ValueError("there is nothing to do; give `keep`, `drop` or `annotate`")
        self.model = model
        self.keep = keep
        self.drop = drop
        self.annotate = annotate
        self.threads = threads

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in self.__dict__.items() if key != "_classifier"}

    @cached_property
    def _classifier(self) -> Model:
        return model_of(self.model)

    def filter(self, doc: Document) -> _Verdict:
        """True, or False with the reason."""
        return self.filter_batch([doc])[0]

    def filter_batch(self, batch: list[Document]) -> list[_Verdict]:
        """As `filter`, for each document."""
        texts = [doc.text for doc in batch]
        keep = thresholds_of("keep", self.keep, self._classifier)
        drop = thresholds_of("drop", self.drop, self._classifier)
        if not keep and not drop:
            for doc, best in zip(batch, self._classifier.predict(texts, threads=self.threads)):
                doc.metadata[self.annotate] = dict(best)
            return [True] * len(batch)

        labels, thresholds = zip(*keep, *drop)
        scores = self._classifier.predict_proba(texts, labels, threads=self.threads)
        if self.annotate:
            for doc, row in zip(batch, scores.tolist()):
                doc.metadata[self.annotate] = dict(zip(labels, row))
        holds = scores >= np.array(thresholds, np.float32)
        return [(False, "keep") if keep and not any(row[:len(keep)])
                else (False, "drop") if any(row[len(keep):]) else True for row in holds.tolist()]
