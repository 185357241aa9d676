"""What the module `fasttext.FastText` offers. Pipelines import its private names too."""

import os
from typing import Any

from . import _training
from ._arguments import Path, loss_name, model_name, supervised_arguments, unsupervised_arguments
from ._meter import _Meter
from ._model import _FastText
from ._text import BOW, EOS, EOW, tokenize

__all__ = ["BOW", "EOS", "EOW", "_FastText", "_Meter", "load_model", "loss_name", "model_name",
           "tokenize", "train_supervised", "train_unsupervised"]


def load_model(path: Path) -> _FastText:
    """Opens a `.bin` or `.ftz` file, or a `.wk` file that fastText's format could hold.

    Its tables are mapped, so processes that open one file share them.
    """
    return _FastText(os.fspath(path))


def train_supervised(*args: Any, **kwargs: Any) -> _FastText:
    """Trains a classifier on the file `input`, whose lines hold a text and its labels.

    It takes fastText's arguments, with their defaults: input, lr=0.1, dim=100, ws=5, epoch=5,
    minCount=1, minCountLabel=0, minn=0, maxn=0, neg=5, wordNgrams=1, loss="softmax",
    bucket=2000000, thread, lrUpdateRate=100, t=1e-4, label="__label__", verbose=2,
    pretrainedVectors="", seed=0, autotuneValidationFile="", autotuneMetric="f1",
    autotunePredictions=1, autotuneDuration=300, autotuneModelSize="".
    """
    return _FastText._trained_with(*_training.train(*supervised_arguments(args, kwargs)))


def train_unsupervised(*args: Any, **kwargs: Any) -> _FastText:
    """Trains word vectors on the file `input`.

    It takes fastText's arguments, with their defaults: input, model="skipgram", lr=0.05, dim=100,
    ws=5, epoch=5, minCount=5, minCountLabel=0, minn=3, maxn=6, neg=5, wordNgrams=1, loss="ns",
    bucket=2000000, thread, lrUpdateRate=100, t=1e-4, label="__label__", verbose=2,
    pretrainedVectors="", seed=0.
    """
    return _FastText._trained_with(*_training.train(*unsupervised_arguments(args, kwargs)))
