"""kneser_ney.py TRAIN TEST: the perplexity of interpolated modified Kneser-Ney 5-grams.

Each line's end counts as a token. Both files must use the same words.
"""

import sys

import numpy as np
from numpy.typing import NDArray

ORDER = 5
START, END = 0, 1

Integers = NDArray[np.int64]


def encode(path: str, ids: dict[str, int]) -> list[int]:
    tokens = []
    with open(path, encoding="utf-8") as lines:
        for words in filter(None, map(str.split, lines)):
            tokens += [START, *(ids.setdefault(word, len(ids)) for word in words), END]
    return tokens


def discounts(counts: Integers) -> NDArray[np.float64]:
    """What each n-gram gives up to the next lower order, by Chen and Goodman's estimate."""
    n = [max(int(np.sum(counts == k)), 1) for k in range(5)]
    y = n[1] / (n[1] + 2 * n[2])
    table = np.array([0, *(np.clip(k - (k + 1) * y * n[k + 1] / n[k], 0, k) for k in (1, 2, 3))])
    return np.take(table, np.minimum(counts, 3))


def perplexity(train: list[int], test: list[int]) -> float:
    tokens = np.array(train + test, dtype=np.int64)
    places = np.arange(len(tokens))
    depth = places - np.maximum.accumulate(np.where(tokens == START, places, 0))
    is_train = places < len(train)

    # grams[n][i] numbers the n tokens that end at i.
    grams = [np.zeros_like(tokens)]
    for _ in range(ORDER):
        pairs = np.roll(grams[-1], 1) * (tokens.max() + 1) + tokens
        grams.append(np.unique(pairs, return_inverse=True)[1])

    probability = np.full(len(tokens), 1 / tokens.max())
    for n in range(1, ORDER + 1):
        gram, context = grams[n], np.roll(grams[n - 1], 1)
        fits = depth >= max(n - 1, 1)
        counted = places[is_train & fits]
        if n < ORDER:  # each word before it counts once, unless the n-gram starts the line
            inner = counted[depth[counted] >= n]
            firsts = inner[np.unique(grams[n + 1][inner], return_index=True)[1]]
            counted = np.concatenate([counted[depth[counted] < n], firsts])
        counts = np.bincount(gram[counted], minlength=len(tokens))
        given_up = discounts(counts)
        context_of = np.zeros_like(tokens)
        context_of[gram] = context
        total = np.bincount(context_of, counts, len(tokens))[context]
        spare = np.bincount(context_of, given_up, len(tokens))[context]
        mixed = ((counts - given_up)[gram] + spare * probability) / np.maximum(total, 1)
        probability = np.where(fits & (total > 0), mixed, probability)
    return float(np.exp(-np.log(probability[~is_train & (depth > 0)]).mean()))


if __name__ == "__main__":
    vocabulary = {"<s>": START, "</s>": END}
    print(perplexity(encode(sys.argv[1], vocabulary), encode(sys.argv[2], vocabulary)))
