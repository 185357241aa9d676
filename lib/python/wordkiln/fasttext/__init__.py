"""The interface of the `fasttext` package: `import wordkiln.fasttext as fasttext`."""

from . import FastText, util
from .FastText import BOW, EOS, EOW, load_model, tokenize, train_supervised, train_unsupervised

__all__ = ["BOW", "EOS", "EOW", "FastText", "load_model", "tokenize", "train_supervised",
           "train_unsupervised", "util"]
