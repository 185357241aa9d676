"""Filtering shards with a classifier."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from . import _native
from ._keywords import ReadingKeywords
from ._model import Model, model_of
from ._options import FilePath, path_bytes, reading_of, share_of
from ._progress import Progress, reporting

if TYPE_CHECKING:
    from typing_extensions import Unpack

Rules = Mapping[str, float] | str | Sequence[str]

_EVEN_ODDS = 0.5


def _parse_rule(key: str, rule: str, labels: list[str]) -> tuple[str, float]:
    if not isinstance(rule, str):
        raise TypeError(f"`{key}` must be such as {{'en': 0.65}} or 'en:0.65', not {rule!r:.60}")
    label, colon, threshold = rule.rpartition(":")
    if not colon or rule in labels:  # a label may itself hold a colon
        return rule, _EVEN_ODDS
    try:
        return label, float(threshold)
    except ValueError:
        raise ValueError(f"`{key}`: expected a label and a probability, such as 'en:0.65', "
                         f"not {rule!r}") from None


def thresholds_of(key: str, rules: Rules, model: Model) -> list[tuple[str, float]]:
    """Each rule's label and the probability from which it holds."""
    pairs = rules.items() if isinstance(rules, Mapping) else [
        _parse_rule(key, rule, model.labels)
        for rule in ([rules] if isinstance(rules, str) else rules)]
    return [(label, share_of(key, threshold)) for label, threshold in pairs]


def require_rules(keep: Rules, drop: Rules, annotate: str | None) -> None:
    if not (keep or drop or annotate):
        raise ValueError("there is nothing to do; give `keep`, `drop` or `annotate`")


def filter(model: Model | FilePath, inputs: FilePath | Iterable[FilePath], output: FilePath, *,
           keep: Rules = (), drop: Rules = (), annotate: str | None = None, resume: bool = False,
           annotate_in: str | None = None, threads: int | None = None, progress: Progress = None,
           **reading: Unpack[ReadingKeywords]) -> dict[str, int]:
    """Copies the records that pass from each shard to one of the same name in `output`.

    Args:
        model: A classifier, wordkiln's or fastText's, or its path.
        inputs: Text, CSV or JSONL files, or folders of them.
        output: A folder.
        keep: Labels and probabilities, as `{"en": 0.65}` or `"en:0.65"`; a label alone means 0.5.
            A record must reach one of them.
        drop: The same, but a record must reach none.
        annotate: Adds the scores of those labels, or else of the best one, under this key.
        annotate_in: Puts that key inside this JSON object, such as "metadata" or "a.b".
        resume: Skips the inputs whose output exists.

    Returns:
        The counts `files`, `finished_before`, `records` and `kept`.
    """
    require_rules(keep, drop, annotate)
    paths = [inputs] if isinstance(inputs, (str, os.PathLike)) else list(inputs)
    if not paths:
        raise ValueError("`inputs` names no file")
    classifier = model_of(model)
    with reporting(progress, threads) as context:
        return _native.filter(
            classifier._trained, [path_bytes(path) for path in paths], path_bytes(output),
            thresholds_of("keep", keep, classifier), thresholds_of("drop", drop, classifier),
            annotate or "", annotate_in or "", reading_of(reading), bool(resume), context)
