"""Precision and recall at every threshold."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .. import _native

Floats = NDArray[np.float64]


class _Meter:
    """The scores that a classifier gave on a test file. `get_meter` makes one."""

    def __init__(self, labels: Sequence[str], test: _native.FastTextTest) -> None:
        self._ids = {label: number for number, label in enumerate(labels)}
        self._gold_counts = [gold for gold, _, _, _ in test.tallies()]
        self._labels, scores, gold = test.outcomes()
        self._scores = np.minimum(scores, 1).astype(np.float64)
        self._gold = gold.astype(np.float64)

    def _id_of(self, label: str) -> int:
        if label not in self._ids:
            raise ValueError(f"the model has no label {label!r}")
        return self._ids[label]

    def score_vs_true(self, label: str | None) -> tuple[Floats, Floats]:
        """A label's scores in ascending order, and for each 1 if it was right and 0 if not.

        A right label that was not predicted has the score -1.
        """
        scores, gold = self._scores, self._gold
        if label:
            chosen = self._labels == self._id_of(label)
            scores, gold = scores[chosen], gold[chosen]
        order = np.lexsort((gold, scores))
        return scores[order], gold[order]

    def precision_recall_curve(self, label: str | None = None) -> tuple[Floats, Floats]:
        """Precisions and recalls as the threshold falls, and last of all the point (1, 0)."""
        scores, gold = self.score_vs_true(label)
        scores, gold = scores[scores >= 0][::-1], gold[scores >= 0][::-1]
        if len(scores) == 0:
            return np.empty(0), np.empty(0)
        ends_of_ties = np.flatnonzero(np.append(scores[1:] != scores[:-1], True))
        hits = np.cumsum(gold)[ends_of_ties]
        wanted = self._gold_counts[self._id_of(label)] if label else sum(self._gold_counts)
        hits = hits[:np.searchsorted(hits, wanted) + 1]  # no further than full recall
        precision = hits / (ends_of_ties[:len(hits)] + 1)
        recall = hits / wanted if wanted else np.full(len(hits), np.nan)
        return np.append(precision, 1.0), np.append(recall, 0.0)

    def precision_at_recall(self, recall: float, label: str | None = None) -> float:
        """The best precision of the thresholds that reach this recall, or 0."""
        precisions, recalls = self.precision_recall_curve(label)
        return float(precisions[recalls >= recall].max(initial=0))

    def recall_at_precision(self, precision: float, label: str | None = None) -> float:
        """The best recall of the thresholds that reach this precision, or 0."""
        precisions, recalls = self.precision_recall_curve(label)
        return float(np.nan_to_num(recalls[precisions >= precision]).max(initial=0))
