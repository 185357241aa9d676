"""Turns fastText's arguments into training, tuning and quantisation."""

import dataclasses
from contextlib import AbstractContextManager

from .. import _native
from .._options import path_bytes
from .._progress import reporting
from ._arguments import Arguments, loss_name, model_name
from ._errors import ARGUMENT_OF_KEY, fasttext_errors

_LOSSES = {loss_name.hs: "hsigmoid", loss_name.ns: "negative_sampling",
           loss_name.softmax: "softmax", loss_name.ova: "one_vs_all"}
# The options that take an argument's value as it is.
_PLAIN_KEYS = ["lr", "dim", "window", "epochs", "min_count", "min_label_count", "negatives",
               "word_ngrams", "subsample", "seed"]


def _reporting(arguments: Arguments) -> AbstractContextManager[_native.Context]:
    if arguments.thread < 0:
        raise ValueError(f"thread: expected 0 or more, but found {arguments.thread}")
    # Scripts ask for fastText's 12, and more threads than CPUs only cost time.
    return reporting(None if arguments.verbose > 1 else False,
                     min(arguments.thread, _native.cpu_count()))


def _check(arguments: Arguments) -> None:
    for name in ("minn", "maxn", "bucket", "lrUpdateRate"):
        if getattr(arguments, name) < 0:
            raise ValueError(f"{name}: expected 0 or more, but found {getattr(arguments, name)}")
    if not arguments.label:
        raise ValueError("label: the prefix of labels cannot be empty")
    if arguments.model == model_name.supervised:
        return
    if arguments.loss not in (loss_name.ns, loss_name.hs):
        raise ValueError(f"loss: word vectors train with ns or hs, not {arguments.loss.name}")
    if arguments.label != Arguments.label:
        raise ValueError("label: word vectors take every token for a word; remove the labels from "
                         "the input, and leave this out")


def _options(arguments: Arguments) -> _native.Options:
    _check(arguments)
    supervised = arguments.model == model_name.supervised
    values = {key: getattr(arguments, ARGUMENT_OF_KEY[key]) for key in _PLAIN_KEYS}
    values.update(input=arguments.input, loss=_LOSSES[arguments.loss], seed=arguments.seed % 2**32)
    if arguments.epoch == 0:  # the way to turn pretrainedVectors into a model
        values.update(epochs=1, lr=0)
    if arguments.ws == 0 and supervised:
        values["window"] = 1
    shortest = max(arguments.minn, 1)
    if arguments.bucket > 0:
        values["buckets"] = arguments.bucket
        if shortest <= arguments.maxn:
            values["char_ngrams"] = f"{shortest}-{arguments.maxn}"
    if arguments.bucket == 0 or not supervised or arguments.wordNgrams == 0:
        values["word_ngrams"] = 1
    if arguments.pretrainedVectors:
        values["init"] = arguments.pretrainedVectors
    if arguments.autotuneValidationFile:
        values["valid"] = arguments.autotuneValidationFile
    settings = [(key, path_bytes(str(value))) for key, value in values.items()]
    return _native.fasttext_options("classifier" if supervised else arguments.model.name, settings,
                                    "" if arguments.label == Arguments.label else arguments.label)


def _autotune(arguments: Arguments, given: set[str],
              context: _native.Context) -> _native.TrainedModel:
    if arguments.autotuneMetric != "f1":
        raise ValueError("autotuneMetric: only f1 is supported; wordkiln.tune has other metrics")
    if arguments.autotuneDuration < 1 or arguments.autotunePredictions < 1:
        raise ValueError("autotuneDuration and autotunePredictions must be 1 or more")
    max_size = (_native.parse_size(arguments.autotuneModelSize) if arguments.autotuneModelSize
                else None)
    fixed = {"loss", *(key for key in _PLAIN_KEYS if ARGUMENT_OF_KEY[key] in given)}
    if arguments.bucket == 0:
        fixed.add("word_ngrams")
    if arguments.bucket == 0 or given & {"minn", "maxn"}:
        fixed.add("char_ngrams")
    model = _native.tune(None, [], None, _options(arguments), arguments.autotuneDuration,
                         "micro_f1", arguments.autotunePredictions, sorted(fixed), context)
    return model.quantize("auto", 0, None, max_size, True, context) if max_size else model


def train(arguments: Arguments, given: set[str]) -> tuple[_native.TrainedModel, Arguments]:
    """Also gives the arguments, with the rate that a search has chosen."""
    tuning = sorted(name for name in given if name.startswith("autotune")
                    and getattr(arguments, name) != getattr(Arguments, name))
    if tuning and not arguments.autotuneValidationFile:
        raise ValueError(f"{tuning[0]} has no effect without autotuneValidationFile")
    with fasttext_errors(), _reporting(arguments) as context:
        model = (_autotune(arguments, given, context) if tuning
                 else _native.train(None, [], None, _options(arguments), context))
    model = model.with_metadata("lr_update_rate", str(arguments.lrUpdateRate))
    for key in ("window", "epochs", "word_ngrams"):
        if getattr(arguments, ARGUMENT_OF_KEY[key]) == 0:
            model = model.with_metadata(f"stated_{key}", "0")
    if tuning:
        arguments = dataclasses.replace(arguments, lr=_native.FastTextTables(model).lr)
    return model, arguments


def quantize(model: _native.TrainedModel, arguments: Arguments, *, cutoff: int, retrain: bool,
             dsub: int, qnorm: bool, qout: bool) -> _native.TrainedModel:
    if cutoff < 0 or dsub < 1:
        raise ValueError(f"cutoff must be 0 or more and dsub 1 or more, not {cutoff} and {dsub}")
    with fasttext_errors(), _reporting(arguments) as context:
        return _native.quantize_fasttext(model, cutoff or None, dsub, qnorm, qout,
                                         _options(arguments) if retrain else None, context)
