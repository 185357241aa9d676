"""`eval` of classifiers, against figures worked out by hand or from `predict`."""

import math
import random

import pytest

from support import ROOT, TOPICS, Program


@pytest.fixture(scope="module")
def two_words(tmp_path_factory):
    """Answers a to oak and b to sail."""
    folder = tmp_path_factory.mktemp("two_words")
    (folder / "train.txt").write_text("__label__a oak\n__label__b sail\n" * 5)
    Program(folder)("train", "--model", "classifier", "-i", "train.txt", "-o", "m.wk")
    return folder / "m.wk"


def evaluate(wordkiln, model, data, *flags):
    (wordkiln.folder / "test.txt").write_text(data)
    return wordkiln.json("eval", model, "test.txt", "--json", *flags)[0]


def test_figures_for_each_label(wordkiln, two_words):
    result = evaluate(wordkiln, two_words, "__label__a oak\n__label__a oak\n__label__b oak\n",
                      "--per-label")
    a, b = result["labels"]
    assert a == pytest.approx(
        {"label": "a", "precision": 2 / 3, "recall": 1, "f1": 0.8, "support": 2, "predicted": 3})
    assert b == {"label": "b", "precision": 0, "recall": 0, "f1": 0, "support": 1, "predicted": 0}
    assert (result["micro_f1"], result["macro_f1"]) == pytest.approx((2 / 3, 0.4))


def test_an_unseen_label_is_a_miss_and_an_unlabelled_row_is_counted(wordkiln, two_words):
    result = evaluate(wordkiln, two_words, "__label__a oak\n__label__new oak\nsail\n")
    assert result["precision_at_1"] == result["recall_at_1"] == 0.5
    assert (result["records"], result["unlabelled"], result["with_unknown_label"]) == (2, 1, 1)


@pytest.mark.parametrize("data, cause", [("", "empty"), ("oak\n", "has a label")])
def test_a_file_without_labels_is_refused(wordkiln, two_words, tmp_path, data, cause):
    (tmp_path / "test.txt").write_text(data)
    assert cause in wordkiln.error("eval", two_words, "test.txt")


def noisy_records(count, most_labels, seed):
    rng = random.Random(seed)
    everything = [word for words in TOPICS.values() for word in words]
    for _ in range(count):
        labels = rng.sample(list(TOPICS), rng.randint(1, most_labels))
        yield labels, " ".join(rng.choice(TOPICS[label] if rng.random() < 0.5 else everything)
                               for label in labels * 3)


def as_text(records):
    return "".join("".join(f"__label__{label} " for label in labels) + text + "\n"
                   for labels, text in records)


@pytest.mark.parametrize("most_labels", [1, 3])
def test_the_figures_follow_from_the_predictions(wordkiln, tmp_path, most_labels):
    (tmp_path / "train.txt").write_text(as_text(noisy_records(1500, most_labels, seed=1)))
    wordkiln("train", "--model", "classifier", "-i", "train.txt", "-o", "m.wk", "--threads", 1)
    records = list(noisy_records(2000, most_labels, seed=2))
    answers = wordkiln.json("predict", "m.wk", "-k", 5, "--format", "jsonl",
                            stdin="\n".join(text for _, text in records))
    # For each record, (probability, is true) of each label, likeliest first.
    ranks = [[(chance, label in truth) for label, chance in zip(answer["labels"], answer["scores"])]
             for (truth, _), answer in zip(records, answers)]
    truths = sum(len(truth) for truth, _ in records)

    def gain(hits):
        return sum(hit / math.log2(place + 2) for place, hit in enumerate(hits[:3]))

    found = sum(hit for rank in ranks for _, hit in rank[:3])
    hit_lists = [[hit for _, hit in rank] for rank in ranks]
    at_3 = evaluate(wordkiln, "m.wk", as_text(records), "-k", 3)
    assert at_3["precision_at_3"] == pytest.approx(found / 6000)
    assert at_3["recall_at_3"] == pytest.approx(found / truths)
    assert at_3["ndcg_at_3"] == pytest.approx(
        sum(gain(hits) / gain(sorted(hits, reverse=True)) for hits in hit_lists) / 2000)

    result = evaluate(wordkiln, "m.wk", as_text(records), "--at-precision", 0.9)
    exclusive = most_labels == 1
    given = [hit for rank in ranks for place, (chance, hit) in enumerate(rank)
             if (place == 0 if exclusive else chance >= 0.5)]
    assert result["micro_f1"] == pytest.approx(2 * sum(given) / (len(given) + truths), abs=1e-3)
    assert result["log_loss"] == pytest.approx(
        -sum(math.log(chance if hit else 1 - chance) for rank in ranks for chance, hit in rank
             if hit or not exclusive) / 2000, rel=1e-3)
    gaps = [0.0] * 15
    for chance, hit in (rank[0] for rank in ranks):
        gaps[min(int(chance * 15), 14)] += chance - hit
    assert result["calibration_error"] == pytest.approx(sum(map(abs, gaps)) / 2000, abs=1e-3)
    assert result["calibration_error"] < (0.05 if exclusive else 0.1)

    cut = evaluate(wordkiln, "m.wk", as_text(records), "--threshold", result["threshold"],
                   "-k", 1 if exclusive else 5)
    k = 1 if exclusive else 5
    assert 0.9 <= cut[f"precision_at_{k}"] == result["precision_at_threshold"] < 0.91
    assert cut[f"recall_at_{k}"] == result["recall_at_threshold"]


@pytest.mark.parametrize("config", ["classifier", "classifier-many-labels", "classifier-small"])
def test_the_shipped_configs_learn_the_sample(wordkiln, config):
    wordkiln("train", ROOT / "configs" / f"{config}.yaml", "-i", ROOT / "data" / "tickets.csv",
             "-o", "m.wk")
    [result] = wordkiln.json("eval", "m.wk", ROOT / "data" / "tickets-test.csv", "--json")
    assert result["precision_at_1"] > 0.7
