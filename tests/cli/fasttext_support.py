"""Runs the real fastText, and makes text for it."""

import random
import shutil
import subprocess

import pytest

from support import TIMEOUT, TOPICS, topic_lines

LOSSES = ("softmax", "hs", "ns", "ova")
# fastText quantises only tables of 256 rows or more.
FEATURES = ("-dim", 11, "-bucket", 1500, "-wordNgrams", 3, "-minn", 1, "-maxn", 4)
ODD_WORDS = ["naïve", "語語", "ш", "10\u00a0kg", "😀", "__label__unseen", "__label__sky0", "<s>",
             "x" * 90, "a\tb", "\x0bv", "OAK"]


def fasttext(*arguments, stdin="", cwd=None):
    """What Debian's `fasttext` prints."""
    if not shutil.which("fasttext"):
        pytest.skip("fastText is not installed")
    return subprocess.run(["fasttext", *map(str, arguments)], input=stdin.encode(), cwd=cwd,
                          capture_output=True, check=True, timeout=TIMEOUT).stdout.decode()


def train_with_fasttext(command, text, prefix, *flags):
    # With fewer than ten threads it leaves most of its rows zero.
    fasttext(command, "-input", text, "-output", prefix, "-verbose", 0, "-thread", 10, *flags)
    return prefix.with_suffix(".bin")


def write_labelled(path, lines=1500, seed=1, splits=1, prefix="__label__"):
    """Each topic has `splits` labels, told apart by a word. Many labels have equal counts."""
    rng = random.Random(seed)
    with open(path, "w") as out:
        for topic, line in topic_lines(lines, seed):
            part = rng.randrange(splits)
            print(f"{prefix}{topic}{part} {line} part{part}", file=out)
    return path


def varied_lines(count, seed=2):
    """Texts from none to many words: known, misspelled and odd."""
    rng = random.Random(seed)
    known = [word for words in TOPICS.values() for word in words]

    def word():
        return rng.choice([rng.choice(known), rng.choice(known), rng.choice(known)[1:] + "s",
                           rng.choice(ODD_WORDS), f"part{rng.randrange(4)}"])

    return "".join(" ".join(word() for _ in range(rng.choice([0, 1, 2, 5, 12, 80]))) + "\n"
                   for _ in range(count))


def assert_same_predictions(ours, theirs):
    """Two outputs of predict-prob, in which equal probabilities may come in any order."""
    def parse(line):
        return dict(zip(line.split()[::2], map(float, line.split()[1::2])))

    assert ours.strip()
    for mine, other in zip(ours.split("\n"), theirs.split("\n"), strict=True):
        assert parse(mine) == pytest.approx(parse(other), abs=1e-5)


def assert_same_vectors(ours, theirs):
    """Two outputs with a word and five-digit numbers on each line."""
    assert ours.strip()
    for mine, other in zip(ours.splitlines(), theirs.splitlines(), strict=True):
        (word, *numbers), (other_word, *others) = (line.rstrip(" ").split(" ")
                                                   for line in (mine, other))
        assert word == other_word
        assert [*map(float, numbers)] == pytest.approx([*map(float, others)], rel=1e-4, abs=1e-6)
