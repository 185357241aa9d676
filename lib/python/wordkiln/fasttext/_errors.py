"""The library's errors, as callers of fastText expect them."""

import contextlib
import re
from collections.abc import Iterator

# The argument that stands for each of wordkiln's options.
ARGUMENT_OF_KEY = {
    "lr": "lr", "dim": "dim", "window": "ws", "epochs": "epoch", "min_count": "minCount",
    "min_label_count": "minCountLabel", "negatives": "neg", "word_ngrams": "wordNgrams",
    "buckets": "bucket", "threads": "thread", "subsample": "t", "init": "pretrainedVectors",
    "seed": "seed", "char_ngrams": "minn and maxn", "label_prefix": "label", "keep": "cutoff",
    "piece_width": "dsub", "max_size": "autotuneModelSize", "valid": "autotuneValidationFile",
}


class MissingFileError(FileNotFoundError, ValueError):
    """fastText raises ValueError for a file that is not there."""


@contextlib.contextmanager
def fasttext_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise MissingFileError(*error.args) from None
    except ValueError as error:
        if len(error.args) == 1 and isinstance(error.args[0], str):
            error.args = (re.sub(r"`(\w+)`", lambda key: ARGUMENT_OF_KEY.get(key[1], key[0]),
                                 error.args[0]),)
        raise
