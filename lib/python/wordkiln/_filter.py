"""Filtering shards with one model or several."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from . import _native
from ._keywords import ReadingKeywords
from ._model import Model, model_of
from ._options import FilePath, path_bytes, reading_of, share_of
from ._progress import Progress, reporting

if TYPE_CHECKING:
    from typing_extensions import Unpack

Rules = Mapping[str, float] | str | Sequence[str]

_EVEN_ODDS = 0.5


class Step(TypedDict, total=False):
    """A model and its conditions, which are those of `filter`."""

    name: str
    model: Model | FilePath
    label: str | None
    min: float | None
    max: float | None
    top: float | str | None
    keep: Rules
    drop: Rules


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


def _native_step(step: Mapping[str, Any], annotates_labels: bool = False) -> _native.FilterStep:
    if not isinstance(step, Mapping) or "model" not in step:
        raise TypeError(f"a step must be a dict with a 'model', not {step!r:.60}")
    model = model_of(step["model"])
    conditions = []
    for key, value in step.items():
        if key in ("name", "model") or value is None:
            continue
        if key in ("keep", "drop"):
            rules = thresholds_of(key, value, model)
            conditions.append((key, [f"{label}:{threshold}" for label, threshold in rules]))
        else:
            conditions.append((key, [str(value)]))
    return _native.FilterStep(step.get("name", ""), model._trained, conditions, annotates_labels)


def filter(model: Model | FilePath | Sequence[Step], inputs: FilePath | Iterable[FilePath],
           output: FilePath, *, label: str | None = None, min: float | None = None,
           max: float | None = None, top: float | str | None = None, keep: Rules = (),
           drop: Rules = (), annotate: str | bool | None = None, annotate_in: str | None = None,
           rejects: FilePath | None = None, stats: FilePath | None = None, resume: bool = False,
           threads: int | None = None, progress: Progress = None,
           **reading: Unpack[ReadingKeywords]) -> dict[str, Any]:
    """Copies the records that pass from each shard to one of the same name in `output`.

    Args:
        model: A classifier, a regressor or a next-word model, or its path. Or several steps: a
            YAML file, or a list such as `[{"name": "quality", "model": grades, "top": 0.1}]`.
        inputs: Text, CSV, JSONL or Parquet files, or folders of them.
        output: A folder.
        label: The label whose probability is a classifier's score.
        min: The lowest score or perplexity that passes.
        max: The highest.
        top: Keeps this best share of all the records, as `0.1` or `"10%"`.
        keep: Labels and probabilities, as `{"en": 0.65}` or `"en:0.65"`; a label alone means 0.5.
            A record must reach one of them.
        drop: The same, but a record must reach none.
        annotate: Adds the score under this key; with only `keep` and `drop`, those labels and
            their probabilities; with no rule, the likeliest. `True` uses the steps' names.
        annotate_in: Puts the keys inside this JSON object, such as "metadata" or "a.b".
        rejects: A folder for the records that fail.
        stats: A file for the statistics, as JSON.
        resume: Skips the inputs that an earlier run with the same models and rules finished.

    Returns:
        The statistics: `records`, `kept`, `bad_records`, `files`, `finished_before` and `steps`.
    """
    paths = [inputs] if isinstance(inputs, (str, os.PathLike)) else list(inputs)
    if not paths:
        raise ValueError("`inputs` names no file")
    conditions = {"label": label, "min": min, "max": max, "top": top, "keep": keep or None,
                  "drop": drop or None}
    given = [key for key, value in conditions.items() if value is not None]
    name = annotate if isinstance(annotate, str) else ""
    steps, steps_file = [], None
    if isinstance(model, (str, os.PathLike)) and _native.is_steps_file(path_bytes(model)):
        steps_file = path_bytes(model)
    elif not isinstance(model, (list, tuple)):
        steps = [_native_step({"name": name, "model": model, **conditions},
                              annotates_labels=set(given) <= {"keep", "drop"})]
    if not steps and (given or name):
        raise ValueError(f"`{given[0]}` is for a single model; set it in a step" if given else
                         "steps are annotated under their names; give `annotate=True`")
    if isinstance(model, (list, tuple)):
        steps = [_native_step(step) for step in model]
    with reporting(progress, threads) as context:
        statistics, finished_before = _native.filter(
            steps, steps_file, [path_bytes(path) for path in paths], path_bytes(output),
            bool(annotate), annotate_in or "", path_bytes(rejects or ""), path_bytes(stats or ""),
            reading_of(reading), bool(resume), context)
    return {**json.loads(statistics), "finished_before": finished_before}
