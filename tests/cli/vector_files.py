"""Writes and reads files of word vectors for the tests."""

import numpy as np


def text_vectors(rows, header=True):
    """word2vec's text format, or GloVe's, from a dict of words and their numbers."""
    lines = [" ".join([word, *map(str, vector)]) for word, vector in rows.items()]
    if header:
        lines.insert(0, f"{len(rows)} {len(next(iter(rows.values())))}")
    return "".join(line + "\n" for line in lines).encode(errors="surrogateescape")


def binary_vectors(rows, ending=b"\n"):
    header = f"{len(rows)} {len(next(iter(rows.values())))}\n".encode()
    return header + b"".join(
        word.encode(errors="surrogateescape") + b" " + np.array(vector, "<f4").tobytes() + ending
        for word, vector in rows.items())


def random_vectors(words, dim, seed=1):
    return dict(zip(words, np.random.default_rng(seed).normal(size=(len(words), dim))))


def parse_vectors(text):
    """The reverse of `text_vectors` without a header."""
    fields = (line.split(" ") for line in text.split("\n")[:-1])
    return {word: [float(number) for number in numbers] for word, *numbers in fields}
