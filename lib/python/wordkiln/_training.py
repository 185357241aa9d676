"""Training, tuning and auditing."""

from __future__ import annotations

import inspect
import os
import sys
import textwrap
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._data import Data, Labels, paths_in, source_of, sources_of
from ._keywords import TrainingKeywords
from ._model import Model
from ._options import OPTIONS, FilePath, count_of, describe_options, path_bytes, settings_of
from ._progress import Progress, reporting, warn

if TYPE_CHECKING:
    from typing_extensions import Unpack

_FEW_FILES = 10


class _Run(NamedTuple):
    data: _native.Source | None  # these three are empty where the options name files
    valid: list[_native.Source]
    initial: _native.TrainedModel | None
    options: _native.Options


def _all_name_files(items: Any) -> bool:
    return (isinstance(items, (list, tuple)) and len(items) > 0
            and all(isinstance(item, str) and os.path.exists(item) for item in items))


def _lists_files(items: Any) -> bool:
    """One of a few names may be mistyped, which must not turn them all into texts."""
    return _all_name_files(items) or (
        isinstance(items, (list, tuple)) and len(items) <= _FEW_FILES
        and all(isinstance(item, str) for item in items) and any(map(os.path.isfile, items)))


def _prepare(data: Data | None, labels: Labels | None, weights: Iterable[float] | None,
             config: FilePath | None, given: Mapping[str, Any], context: _native.Context,
             labelled: bool = False) -> _Run:
    keywords = {key: value for key, value in given.items()
                if value is not None or key not in OPTIONS}
    for argument, value, key in (("data", data, "input"), ("labels", labels, "label_field"),
                                 ("labels", labels, "weight_field"),
                                 ("weights", weights, "weight_field")):
        if value is not None and key in keywords:
            raise TypeError(f"give `{argument}` or `{key}`, not both")
    if data is None and (labels is not None or weights is not None):
        raise TypeError("`labels` and `weights` go with `data`")
    if _all_name_files(data) and not isinstance(data, str):
        warn("each str in a list is a text; to read these files, give them as pathlib.Path")

    # Files go through the options, so that the library can keep the output from replacing one.
    if (paths := paths_in(data)) is not None:
        keywords["input"] = paths
        if labels is None and weights is None:
            data = None
    valid = keywords.get("valid", [])
    is_pair = (isinstance(valid, tuple) and len(valid) == 2
               and not isinstance(valid[1], (str, os.PathLike)))
    names_files = not is_pair and (paths_in(valid) is not None or _lists_files(valid))
    if not names_files:
        keywords.pop("valid", None)
    initial = keywords.pop("init")._trained if isinstance(keywords.get("init"), Model) else None

    base = {"model": "classifier"} if labelled or labels is not None else {}
    options = _native.Options(settings_of(base), None if config is None else path_bytes(config),
                              settings_of(keywords), initial is not None, context)
    if config is not None and keywords.get("output"):
        _native.check_writable(path_bytes(keywords["output"]), [path_bytes(config)])
    held_out = []
    if not names_files and not (isinstance(valid, (list, tuple)) and not valid):
        valid, valid_labels = valid if is_pair else (valid, None)
        held_out = sources_of(valid, valid_labels, options.reading)
    source = None if data is None else source_of(data, labels, options.reading, weights)
    return _Run(source, held_out, initial, options)


def train(data: Data | None = None, labels: Labels | None = None, *,
          weights: Iterable[float] | None = None, config: FilePath | None = None,
          progress: Progress = None, **options: Unpack[TrainingKeywords]) -> Model:
    """Trains word vectors, a classifier, a regressor or a next-word model. Ctrl-C stops it.

    Args:
        data: A path (a str, a Path or a list of Paths); an iterable of texts or of token lists,
            which is read once; a table with the Arrow C stream interface; or a sparse matrix.
        labels: For each text a label, a list of labels, a dict of their shares or, for a
            regressor, a number. With these, `model` is "classifier" unless it is given.
        weights: How much each labelled text counts.
        config: A YAML file of options, which the keywords override.
        progress: False is quiet, and True draws a bar. By default a terminal or notebook gets one.
            A callable is given each `Status`, on the calling thread.
        **options: The keys below. None leaves one at its default. `valid` may also be data, or
            a pair of data and labels, and `init` may be a `Model`.

    Raises:
        TypeError, ValueError: An option is wrong.
        FileNotFoundError: A file is missing.
        DataError: The data cannot be read or trained on.
    """
    with reporting(progress) as context:
        run = _prepare(data, labels, weights, config, options, context)
        return Model(_native.train(*run, context))


def tune(data: Data | None = None, labels: Labels | None = None, *, time: float | str = 60,
         metric: str | None = None, k: int | None = None, fix: str | Iterable[str] = (),
         weights: Iterable[float] | None = None, config: FilePath | None = None,
         progress: Progress = None, **options: Unpack[TrainingKeywords]) -> Model:
    """Searches for the options that score best, and gives the best model. See its `config`.

    Models are scored on `valid`, or else on a held-out part of the data. The arguments are those of
    `train`, whose options are where the search starts, and these:

    Args:
        time: How long the whole search takes: seconds, or such as "10m".
        metric: What to improve, as `Model.evaluate` names it. Default: its first figure.
        k: The k of a metric that has one.
        fix: The options that keep their values.
    """
    seconds = _native.parse_seconds(str(time))
    fixed = [fix] if isinstance(fix, str) else list(fix)
    with reporting(progress) as context:
        run = _prepare(data, labels, weights, config, options, context)
        return Model(_native.tune(*run, seconds, metric or "",
                                  None if k is None else count_of("k", k), fixed, context))


def audit(data: Data | None = None, labels: Labels | None = None, *, k: int = 100,
          weights: Iterable[float] | None = None, config: FilePath | None = None,
          progress: Progress = None, **options: Unpack[TrainingKeywords]) -> list[dict[str, Any]]:
    """The `k` records whose labels are most likely wrong, worst first; `k=-1` gives all.

    Each is judged by a classifier that did not see it. The other arguments are those of `train`.

    Returns:
        The dicts that `wordkiln audit --format jsonl` prints: `id`, `given`, `suggested`, `score`
        and `text`. Without `id_field`, `id` is the record's number from 1.
    """
    count = sys.maxsize if k == -1 else count_of("k", k)
    with reporting(progress) as context:
        run = _prepare(data, labels, weights, config, options, context, labelled=True)
        return _native.audit(*run, count, context)


train.__doc__ = f"{inspect.getdoc(train)}\n{textwrap.dedent(describe_options())}"
