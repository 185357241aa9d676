"""The epochs of gensim's `train`."""

import logging
import time
from collections.abc import Sequence
from typing import Any

from .. import _native
from . import _tables
from ._corpus import Passes

logger = logging.getLogger("wordkiln.gensim")


def threads_of(model: Any) -> int:
    """More threads than CPUs only cost time. Those who give -1 mean all."""
    return min(max(int(model.workers), 0), _native.cpu_count())


def check_settings(model: Any) -> None:
    if not model.hs and not model.negative:
        raise ValueError("hs and negative are both 0, so there is nothing to train")
    if not model.sg and not model.cbow_mean:
        raise ValueError("cbow_mean=0 is not supported: a context is the mean of its words")
    for name, lowest in (("window", 1), ("negative", 0), ("alpha", 0), ("min_alpha", 0)):
        if not lowest <= getattr(model, name) < 2**31:
            raise ValueError(f"{name}: expected {lowest} or more, but found {getattr(model, name)}")


def _rate_at(model: Any, epoch: int, epochs: int) -> float:
    return float(max(model.min_alpha,
                     model.alpha - (model.alpha - model.min_alpha) * epoch / epochs))


def _run_of(model: Any, first: int, end: int, epochs: int) -> _native.GivenRun:
    check_settings(model)  # a callback may have changed them
    return _native.GivenRun(
        skipgram=bool(model.sg), window=int(model.window),
        shrinks_windows=bool(model.shrink_windows), negatives=int(model.negative),
        noise_exponent=float(model.ns_exponent), epochs=end - first,
        first_rate=_rate_at(model, first, epochs), last_rate=_rate_at(model, end, epochs),
        peak_rate=float(model.alpha), is_pretrained=not model._started_here(),
        measures_loss=bool(model.compute_loss),
        seed=int.from_bytes(model.random.bytes(8), "little"))


def _train(model: Any, text: _native.NumberedText, run: _native.GivenRun,
           context: _native.Context) -> float:
    try:
        return _tables.train(model, model._input(), text, run, context)
    except _native.DataError as error:
        message = str(error).replace("`lr`", "alpha").replace("`noise_exponent`", "ns_exponent")
        raise _native.DataError(message) from None


def _warn_of_other_size(text: _native.NumberedText, total_examples: int | None,
                        total_words: int | None) -> None:
    for name, given, found in (("total_examples", total_examples, text.records),
                               ("total_words", total_words, text.tokens)):
        if given and given != found:
            logger.warning("%s is %i, but the corpus has %i; the learning rate follows the corpus",
                           name, given, found)


def train_epochs(model: Any, passes: Passes, callbacks: Sequence[Any], total_examples: int | None,
                 total_words: int | None, context: _native.Context) -> tuple[int, int]:
    """Gives the words that subsampling is expected to keep, and all words, over all epochs."""
    epochs = int(model.epochs)
    epoch = kept_words = all_words = 0
    while epoch < epochs:
        for callback in callbacks:
            callback.on_epoch_begin(model)
        start = time.perf_counter()
        text = passes.next(model.wv.key_to_index, context)
        if epoch == 0 and passes.path is None:
            _warn_of_other_size(text, total_examples, total_words)
        end = epochs if passes.repeats and not callbacks else epoch + 1
        run = _run_of(model, epoch, end, epochs)
        counts = text.counts()
        if counts.any() and len(model.wv) > 1:
            model.running_training_loss += _train(model, text, run, context)
        else:
            logger.warning("nothing to train: the corpus has no two words of the vocabulary")
        kept = (counts * _tables.keep_chances(model)[:len(counts)]).sum()
        kept_words += (end - epoch) * round(float(kept))
        all_words += (end - epoch) * text.tokens
        model.min_alpha_yet_reached = _rate_at(model, end, epochs)
        seconds = time.perf_counter() - start
        model.total_train_time += seconds
        logger.info("trained to epoch %i of %i in %.1fs", end, epochs, seconds)
        epoch = end
        for callback in callbacks:
            callback.on_epoch_end(model)
    return kept_words, all_words
