"""Classifiers and regressors that add what pretrained vectors know."""

import json
import random
import shutil

import numpy as np
import pytest
from static_models import SPECIAL, topic_vectors, write_model2vec
from support import COMMON_WORDS, TOPICS

VECTORS = topic_vectors({**TOPICS, "common": COMMON_WORDS})
SEEN, UNSEEN = slice(0, 6), slice(6, None)
# Character n-grams would tell a little of an unseen word by chance.
CLASSIFIER = ("train", "--model", "classifier", "--char-ngrams", 0)


def write_records(path, count, words, target=str):
    rng = random.Random(count)
    with open(path, "w") as out:
        for topic in rng.choices(list(TOPICS), k=count):
            text = rng.sample(TOPICS[topic][words], 3) + rng.sample(COMMON_WORDS, 2)
            print(json.dumps({"text": " ".join(text).title(), "label": target(topic)}), file=out)


@pytest.fixture
def files(wordkiln):
    """The test records have none of the words that tell the training records' topics."""
    write_records(wordkiln.folder / "train.jsonl", 100, SEEN)
    write_records(wordkiln.folder / "test.jsonl", 200, UNSEEN)
    table = np.array([np.zeros(16)] * len(SPECIAL) + list(VECTORS.values()), dtype=np.float32)
    write_model2vec(wordkiln.folder / "static", SPECIAL + list(VECTORS), {"embeddings": table})
    (wordkiln.folder / "words.txt").write_text("".join(
        f"{word.upper()} {' '.join(map(str, vector + 5))}\n" for word, vector in VECTORS.items()))
    return wordkiln.folder


def precision(wordkiln, model):
    return wordkiln.json("eval", model, "test.jsonl", "--json")[0]["precision_at_1"]


@pytest.mark.parametrize("source", ["static", "words.txt"])
def test_unseen_words_are_understood_and_the_source_is_needed_no_more(wordkiln, files, source):
    wordkiln(*CLASSIFIER, "-i", "train.jsonl", "-o", "plain.wk")
    wordkiln(*CLASSIFIER, "-i", "train.jsonl", "-o", "m.wk", "--pretrained", source)
    shutil.rmtree(files / "static")
    (files / "words.txt").unlink()
    assert precision(wordkiln, "plain.wk") < 0.4
    assert precision(wordkiln, "m.wk") > 0.9
    wordkiln("quantize", "m.wk", "small.wk")
    assert precision(wordkiln, "small.wk") > 0.9


@pytest.mark.parametrize("flags", [("--dim", 8), ("--loss", "hsigmoid"), ("--loss", "one_vs_all"),
                                   ("--loss", "softmax", "--feature-weights", "naive_bayes")])
def test_every_head_learns_from_them(wordkiln, files, flags):
    wordkiln(*CLASSIFIER, "-i", "train.jsonl", "-o", "m.wk", "--pretrained", "static", *flags)
    assert precision(wordkiln, "m.wk") > 0.9


def test_a_regressor_learns_from_them(wordkiln, files):
    write_records(files / "train.jsonl", 100, SEEN, list(TOPICS).index)
    write_records(files / "test.jsonl", 200, UNSEEN, list(TOPICS).index)
    wordkiln("train", "--model", "regressor", "--char-ngrams", 0, "-i", "train.jsonl", "-o", "m.wk",
             "--pretrained", "static")
    assert wordkiln.json("eval", "m.wk", "test.jsonl", "--json")[0]["pearson"] > 0.85


def test_an_unseen_word_is_explained_and_an_unknown_text_gets_the_prior(wordkiln, files):
    wordkiln(*CLASSIFIER, "-i", "train.jsonl", "-o", "m.wk", "--pretrained", "static")
    [answer] = wordkiln.json("predict", "m.wk", "--explain", "--format", "jsonl",
                             stdin="qqq willow zzz\n")
    assert "trees" in str(answer) and "willow" in str(answer) and "qqq" not in str(answer)
    unknown, empty = wordkiln("predict", "m.wk", "-k", 5, stdin="qqq\n\n").stdout.splitlines()
    assert unknown == empty


def test_the_chosen_weight_is_in_a_config_that_trains_the_same_model(wordkiln, files):
    run = ("-i", "train.jsonl", "--deterministic")
    log = wordkiln(*CLASSIFIER, *run, "-o", "m.wk", "--pretrained", "static").stderr
    assert "pretrained_weight 0.3" in log and "pretrained_weight 1.2" in log
    (files / "again.yaml").write_text(wordkiln("info", "m.wk", "--config").stdout)
    log = wordkiln("train", "again.yaml", *run, "-o", "again.wk").stderr
    assert "tried" not in log
    assert (files / "again.wk").read_bytes() == (files / "m.wk").read_bytes()


def test_training_further_keeps_them(wordkiln, files):
    wordkiln(*CLASSIFIER, "-i", "train.jsonl", "-o", "m.wk", "--pretrained", "static")
    shutil.rmtree(files / "static")
    further = (*CLASSIFIER, "-i", "train.jsonl", "-o", "more.wk", "--init", "m.wk")
    wordkiln(*further)
    assert precision(wordkiln, "more.wk") > 0.9
    [before], [after] = (wordkiln.json("info", model, "--json") for model in ("m.wk", "more.wk"))
    assert before["features"] == after["features"]
    assert "its own" in wordkiln.error(*further, "--pretrained", "words.txt", status=2)


def test_tune_takes_them(wordkiln, files):
    wordkiln.tune_until(2, *CLASSIFIER[1:], "-i", "train.jsonl", "--valid", "test.jsonl", "-o",
                        "m.wk", "--pretrained", "static")
    assert precision(wordkiln, "m.wk") > 0.9


def test_vectors_of_other_words_get_a_warning(wordkiln, files):
    (files / "other.txt").write_text("eiche 1 2\nulme 2 1\n")
    log = wordkiln(*CLASSIFIER, "-i", "train.jsonl", "-o", "m.wk", "--pretrained", "other.txt")
    assert "100% of the records have no word" in log.stderr


def test_what_cannot_work_is_refused(wordkiln, files):
    run = ("-i", "train.jsonl", "-o", "m.wk", "--pretrained")
    wordkiln(*CLASSIFIER, "-i", "train.jsonl", "-o", "plain.wk")
    assert "--init" in wordkiln.error(*CLASSIFIER, *run, "plain.wk", status=2)
    assert "--init" in wordkiln.error(*CLASSIFIER, *run, "static", "--compatible", "fasttext",
                                      status=2)
    assert "classifier" in wordkiln.error("train", *run, "static", status=2)
    assert "missing" in wordkiln.error(*CLASSIFIER, *run, "missing")
    assert "words.txt" in wordkiln.error(*CLASSIFIER, "-i", "train.jsonl", "-o", "words.txt",
                                         "--pretrained", "words.txt", status=2)
    assert not (files / "m.wk").exists()


def test_a_label_tree_with_them_is_trained_further_and_not_anew(wordkiln, files):
    wordkiln(*CLASSIFIER, "-i", "train.jsonl", "-o", "m.wk", "--pretrained", "static",
             "--loss", "hsigmoid")
    (files / "new.txt").write_text("__label__tools saw drill\n__label__birds wren crow\n" * 3)
    wordkiln(*CLASSIFIER, "-i", "new.txt", "-o", "more.wk", "--init", "m.wk")
    assert wordkiln.json("info", "more.wk", "--json")[0]["labels"] == len(TOPICS) + 2
    (files / "scores.csv").write_text("text,score\noak,1\nsun,2\n")
    assert "only from another regressor" in wordkiln.error(
        "train", "--model", "regressor", "-i", "scores.csv", "-o", "r.wk", "--init", "m.wk",
        status=2)
