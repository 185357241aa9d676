"""Classifiers that learn shares, and held-out records that have no copies in training."""

import csv
import json
import math
import random
import re

import pytest

from support import topic_lines

EXCLUSIVE = {"rain": {"wet": 0.7, "cold": 0.3}, "snow": {"cold": 0.6, "wet": 0.2, "fine": 0.2},
             "haze": {"fine": 0.4, "wet": 0.35, "cold": 0.25}, "sun": {"fine": 1}}
INDEPENDENT = {"rain": {"wet": 0.9, "cold": 0.6}, "snow": {"cold": 0.8, "wet": 0.4},
               "haze": {"fine": 0.3}, "sun": {"fine": 1}}
LABELS = ["cold", "fine", "wet"]
TRAIN = ("train", "--model", "classifier", "--threads", 1, "-o", "m.wk", "-i")


def rows_of(shares):
    return [(f"{word} {n}", shares[word]) for n in range(100) for word in shares]


def write(path, rows):
    path.write_text("".join(json.dumps({"text": text, "label": label}) + "\n"
                            for text, label in rows))
    return path


def probabilities(wordkiln, *source, **options):
    return [dict(zip(answer["labels"], answer["scores"])) for answer in wordkiln.json(
        "predict", "m.wk", "-k", "all", "--format", "jsonl", *source, **options)]


@pytest.mark.parametrize("shares, flags", [
    *[(EXCLUSIVE, flags) for flags in (
        (), ("--dim", 8), ("--loss", "one_vs_all"), ("--loss", "hsigmoid"),
        ("--loss", "hsigmoid", "--tree", "huffman"), ("--binary-loss", "squared_hinge"))],
    *[(INDEPENDENT, flags) for flags in ((), ("--dim", 8), ("--loss", "hsigmoid"))],
])
def test_the_probabilities_are_the_shares(wordkiln, tmp_path, shares, flags):
    wordkiln(*TRAIN, write(tmp_path / "a.jsonl", rows_of(shares)), *flags)
    margin = 0.15 if "huffman" in flags else 0.1  # it draws one label at each visit
    for word, found in zip(shares, probabilities(wordkiln, stdin=" 999\n".join(shares) + " 999")):
        assert found == pytest.approx({name: shares[word].get(name, 0) for name in LABELS},
                                      abs=margin), word


@pytest.mark.parametrize("shares", [EXCLUSIVE, INDEPENDENT])
def test_the_log_loss_is_against_the_shares(wordkiln, tmp_path, shares):
    rows = rows_of(shares)
    wordkiln(*TRAIN, write(tmp_path / "a.jsonl", rows), "--epochs", 1)
    total = 0
    for (_, truth), found in zip(rows, probabilities(wordkiln, "a.jsonl")):
        for name in LABELS:
            total -= truth.get(name, 0) * math.log(found[name])
            if shares is INDEPENDENT:
                total -= (1 - truth.get(name, 0)) * math.log(1 - found[name])
    [result] = wordkiln.json("eval", "m.wk", "a.jsonl", "--json")
    assert result["log_loss"] == pytest.approx(total / len(rows), abs=1e-3)
    assert (result["records"], result["unlabelled"]) == (400 if shares is EXCLUSIVE else 300, 0)


def test_each_layout_of_shares_trains_the_same_model(wordkiln, tmp_path):
    rows = rows_of(EXCLUSIVE)
    write(tmp_path / "maps.jsonl", rows)
    write(tmp_path / "objects.jsonl", [
        (text, [{"name": name, "score": share} for name, share in shares.items()])
        for text, shares in rows])
    with open(tmp_path / "a.csv", "w", newline="") as out:
        csv.writer(out).writerows([["text", "json", "python", "list", *LABELS]] + [
            [text, json.dumps(shares), shares, (cells := [shares.get(n, 0) for n in LABELS]),
             *cells] for text, shares in rows])
    answers = []
    for source in (["maps.jsonl"], ["objects.jsonl"], ["a.csv", "--label-field", "json"],
                   ["a.csv", "--label-field", "python"],
                   ["a.csv", "--label-columns", ",".join(LABELS)],
                   ["a.csv", "--label-field", "list", "--label-from", "positions",
                    "--label-columns", ",".join(LABELS)]):
        assert "shares that sum to 1" in wordkiln(*TRAIN, *source).stderr
        answers.append(probabilities(wordkiln, stdin="rain\nhaze 3\n"))
    assert all(answer == answers[0] for answer in answers)


@pytest.mark.parametrize("share", [1.5, -0.1, "most", [0.5]])
def test_a_bad_share_names_its_line(wordkiln, tmp_path, share):
    write(tmp_path / "a.jsonl", [*rows_of(EXCLUSIVE), ("fog", {"wet": share})])
    assert "a.jsonl:401: " in wordkiln.error(*TRAIN, "a.jsonl")


def test_fasttext_s_form_warns_that_it_rounds(wordkiln, tmp_path):
    write(tmp_path / "a.jsonl", rows_of(EXCLUSIVE))
    assert "cannot learn shares" in wordkiln(*TRAIN, "a.jsonl", "--compatible", "fasttext",
                                             "--buckets", 100).stderr


@pytest.fixture
def copied_noise(tmp_path):
    """Random labels, which only a copy in training could give away."""
    rng = random.Random(1)
    rows = [(f"{line} {n}", rng.choice("ab")) for n, (_, line) in enumerate(topic_lines(400))]
    return write(tmp_path / "noise.jsonl", rows * 5)


def test_no_copy_of_a_held_out_text_is_trained_on(wordkiln, copied_noise):
    said = wordkiln(*TRAIN, copied_noise).stderr
    assert float(re.search(r"([\d.]+)% on held-out", said)[1]) < 62


def test_nor_is_one_that_tune_holds_out(wordkiln, copied_noise):
    said = wordkiln.tune_until(1, *TRAIN[1:], copied_noise, "--epochs", 20)
    assert int(re.search(r"holding out (\d+)", said)[1]) % 5 == 0
    assert float(re.search(r"trial 1: precision_at_1 ([\d.]+)", said)[1]) < 0.7
