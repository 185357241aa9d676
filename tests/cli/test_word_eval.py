"""`eval` and `valid` on analogies, word pairs and sequences of items."""

import gzip
import json
import random

import numpy as np
import pytest

from support import TOPICS, write_topic_corpus
from vector_files import binary_vectors, text_vectors

# Points on a circle, at about 0, 18, 37, 53, 90 and 180 degrees.
CIRCLE = {"a": [1, 0], "b": [3, 1], "c": [4, 3], "d": [3, 4], "e": [0, 1], "f": [-1, 0]}
PAIRS = "a\tf\t1\na\tc\t2.5\na\te\t2.5\na\tb\t4\na\tzz\t3\n"
QUESTIONS = ": near\na b c d\na b c f\na b c zz\n: gram-far\nA B C D\n"


@pytest.fixture
def score(wordkiln, tmp_path):
    """Scores CIRCLE on a file with this text."""
    (tmp_path / "circle").write_bytes(text_vectors(CIRCLE))

    def run(text, *flags, name="test.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return wordkiln.json("eval", "circle", name, "--json", *flags)[0]
    return run


@pytest.mark.parametrize("text", [
    PAIRS, PAIRS.replace("\t", " "), PAIRS.replace("\t", ", "), PAIRS.upper(),
    PAIRS.replace("\t", ";").replace(".", ","), "\ufeff" + PAIRS.replace("\n", "\r\n"),
    "# ratings\nMy pairs\n\nWord 1\tWord 2\tHuman\n" + PAIRS, PAIRS.replace("\n", "\t\t\n\t\t\n"),
    "".join('"' + line.replace("\t", '","') + '"\n' for line in PAIRS.splitlines()),
], ids=lambda _: "")
def test_word_pairs_score_the_same_however_they_are_saved(score, text):
    result = score(text)
    assert (result["task"], result["coverage"], result["pairs"]) == ("similarity", 0.8, 5)
    assert result["spearman"] == pytest.approx(0.948683, abs=1e-6)


def test_unknown_pairs_have_no_correlation(score):
    result = score("xx yy 1\nyy zz 2\n")
    assert (result["coverage"], result["spearman"], result["pearson"]) == (0, None, None)


@pytest.mark.parametrize("text", [
    QUESTIONS, QUESTIONS.replace("\n", " \r\n\r\n"), "My questions\n" + QUESTIONS,
    QUESTIONS.replace(" ", "\t"), QUESTIONS.replace("a b", "a\u00a0b"),
    ": near,,,\na,b,c,d\na,b,c,f\na,b,c,zz\n: gram-far,,,\na,b,c,d",
], ids=lambda _: "")
def test_analogies_score_the_same_however_they_are_saved(score, text):
    result = score(text)
    assert (result["task"], result["accuracy"], result["coverage"]) == ("analogy", 2 / 3, 3 / 4)
    assert (result["semantic_accuracy"], result["syntactic_accuracy"]) == (0.5, 1)
    assert [row["section"] for row in result["sections"]] == ["near", "gram-far"]


def test_scores_equal_those_of_gensim(wordkiln, tmp_path):
    models = pytest.importorskip("gensim.models")
    rng, noise = random.Random(1), np.random.default_rng(1)
    stems, endings = noise.normal(size=(60, 12)), noise.normal(size=(3, 12))
    words = [(spelling(f"straße{stem}é{ending}"), stems[stem] + endings[ending])
             for stem in range(60) for ending in range(3) for spelling in (str, str.upper)]
    rng.shuffle(words)
    (tmp_path / "v").write_bytes(
        binary_vectors({word: vector + 0.4 * noise.normal(size=12) for word, vector in words}))
    questions = [" ".join(f"Straße{stem}É{ending}" for stem in rng.sample(range(62), 2)
                          for ending in (0, 1 + line % 2)) for line in range(500)]
    (tmp_path / "q").write_text(": all\n" + "\n".join(questions), "utf-8")
    (tmp_path / "p").write_text("".join(
        "{}\t{}\t{}\n".format(*line.split()[1:3], rng.randrange(5)) for line in questions), "utf-8")

    peer = models.KeyedVectors.load_word2vec_format(str(tmp_path / "v"), binary=True)
    for limit in 300000, 250:
        analogies, pairs = wordkiln.json("eval", "v", "q", "p", "--json", "--restrict-vocab", limit)
        accuracy, _ = peer.evaluate_word_analogies(str(tmp_path / "q"), restrict_vocab=limit)
        pearson, spearman, unknown = peer.evaluate_word_pairs(str(tmp_path / "p"),
                                                              restrict_vocab=limit)
        assert 0.2 < accuracy < 0.9
        assert analogies["accuracy"] == accuracy
        assert [pairs["pearson"], pairs["spearman"], pairs["coverage"]] == pytest.approx(
            [pearson[0], spearman[0], 1 - unknown / 100], abs=1e-4)


def test_a_malformed_line_draws_a_warning(wordkiln, score):
    score(PAIRS + "a\tb\n")
    result = wordkiln("eval", "circle", "test.txt")
    assert "test.txt:6: skipped" in result.stderr
    assert "0.9487" in result.stdout and "80.00%" in result.stdout


@pytest.mark.parametrize("line, message", [
    ("a\tb", "skipped a line"), ("a\tb\t7..5", "skipped a line"), ("Total\t\t13", "skipped a line"),
    ("first,second,rating", "took 'first,second,rating' for a header"),
])
def test_a_first_line_that_is_no_pair_is_reported(wordkiln, score, line, message):
    assert score(f"{line}\n{PAIRS}")["pairs"] == 5
    assert f"test.txt:1: {message}" in wordkiln("eval", "circle", "test.txt").stderr


def test_files_and_flags_that_do_not_suit_the_model_are_refused(wordkiln, score, tmp_path):
    score(PAIRS)
    for text, message in [("", "empty"), ("a b c d e\n", "--task next-item"),
                          ("__label__x a b\n", "not a classifier")]:
        assert message in wordkiln.error("eval", "circle", "-", stdin=text)
    assert "no analogies" in wordkiln.error("eval", "circle", "test.txt", "--task", "analogy")
    assert "classifiers" in wordkiln.error("eval", "circle", "test.txt", "--per-label", status=2)


def test_next_item_counts_every_step_and_misses_unknown_items(score):
    # The ranks of the steps are 1, 2, unknown and 5; the repeat is no step.
    sessions = [["a", "b", "b", "c", "zz"], ["e"], ["f", "a"]]
    text = "".join(" ".join(session) + "\n" for session in sessions)
    lists = "".join(json.dumps({"items": session}) + "\n" for session in sessions)
    for result in (score(text, "--task", "next-item", "-k", 2),
                   score(lists, "--task", "next-item", "-k", 2, "--text-field", "items",
                         name="test.jsonl")):
        assert [result[key] for key in ("hit_rate", "mrr", "coverage", "steps")] == [
            0.5, 1.5 / 4, 0.75, 4]


def test_valid_reads_a_pipe_once_and_agrees_with_eval(wordkiln, corpus, tmp_path):
    trees, ships = TOPICS["trees"], TOPICS["ships"]
    pairs = "".join(f"{a} {b} 9\n{a} {c} 1\n" for a, b, c in zip(trees, trees[1:], ships))
    write_topic_corpus(tmp_path / "held.txt", lines=50, seed=2)
    wordkiln("train", "-i", corpus, "-o", "m.wk", "--dim", 16, "--subsample", 0, "--epochs", 2,
             "--valid", "-", "held.txt", stdin=gzip.compress(pairs.encode()))
    history = wordkiln.json("info", "m.wk", "--json")[0]["history"]
    assert [record["epoch"] for record in history] == [1, 2]
    last = {score["metric"]: score["value"] for score in history[-1]["validation"]}
    assert last["spearman"] > 0.8 and last["hit_rate"] > 0.5
    assert last["pearson"] == \
        wordkiln.json("eval", "m.wk", "-", "--json", stdin=pairs)[0]["pearson"]
    assert "held.txt hit_rate" in wordkiln("info", "m.wk").stdout
