"""`audit`, and its list in `report`."""

import csv
import io
import json
import random

import pytest

from support import TOPICS, topic_lines
from test_report import data_of

CHANGED = range(7, 600, 30)


def noisy_rows():
    """Each record, with its true label. Those of CHANGED have another."""
    rng = random.Random(1)
    for n, (topic, line) in enumerate(topic_lines(600)):
        label = rng.choice(sorted(set(TOPICS) - {topic})) if n in CHANGED else topic
        yield {"key": f"r{n}", "text": line, "label": label}, topic


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture
def noisy(tmp_path):
    return write(tmp_path / "noisy.jsonl", (record for record, _ in noisy_rows()))


@pytest.mark.parametrize("flags", [(), ("--loss", "hsigmoid"), ("--dim", 8)])
def test_it_lists_the_changed_labels_with_the_true_ones(wordkiln, noisy, flags):
    found = wordkiln.json("audit", "-i", noisy, "-k", "all", "--format", "jsonl", *flags)
    rows = list(noisy_rows())
    assert sorted(row["id"] for row in found) == list(range(1, 601))
    assert {row["id"] - 1 for row in found[:len(CHANGED)]} == set(CHANGED)
    for row in found:
        record, truth = rows[row["id"] - 1]
        assert (row["given"], row["suggested"], row["text"]) == (
            record["label"], truth, record["text"])
    scores = [row["score"] for row in found]
    assert scores == sorted(scores, reverse=True) and 1 >= scores[0] > 0.9 > 0.2 > scores[-1] >= 0


def test_numbers_count_the_records_that_are_not_trained_on(wordkiln, tmp_path):
    idle = [{"text": "oak", "label": None}, {"text": "oak", "label": "sky", "w": 0},
            {"text": "oak", "label": "rare"}]
    data = write(tmp_path / "a.jsonl", [*idle, *(record for record, _ in noisy_rows())])
    printed = wordkiln("audit", "-i", "-", "-k", len(CHANGED), "--weight-field", "w",
                       "--min-label-count", 2, stdin=data.read_text()).stdout
    assert {int(line.split("\t")[0]) - 4 for line in printed.splitlines()} == set(CHANGED)


def test_a_copy_does_not_vouch_for_a_wrong_label(wordkiln, tmp_path):
    records = [record for record, _ in noisy_rows()]
    twin = {"key": "twin", "text": "oak elm xyzzy plugh", "label": "sky"}
    data = write(tmp_path / "a.jsonl", records + [twin] * 10)
    printed = wordkiln("audit", "-i", data, "-k", len(CHANGED) + 10, "--id-field", "key",
                       "--format", "csv").stdout
    rows = [row for row in csv.DictReader(io.StringIO(printed)) if row["id"] == "twin"]
    assert [row["suggested"] for row in rows] == ["trees"] * 10


def test_it_finds_a_missing_tag(wordkiln, tmp_path):
    records = [{"text": f"{a} {b}", "labels": sorted({one, other})}
               for (one, a), (other, b) in zip(topic_lines(500), topic_lines(500, seed=2))]
    truth = list(records[10]["labels"])
    assert len(truth) == 2
    records[10]["labels"].pop()
    [row] = wordkiln.json("audit", "-i", write(tmp_path / "a.jsonl", records), "-k", 1,
                          "--format", "jsonl")
    assert (row["id"], row["given"], sorted(row["suggested"])) == (11, truth[:1], truth)


def test_the_report_audits_only_the_training_data(wordkiln, noisy, tmp_path):
    wordkiln("train", "--model", "classifier", "-i", noisy, "-o", "m.wk")
    other = write(tmp_path / "other.jsonl", [record for record, _ in noisy_rows()][:100])
    wordkiln("report", "m.wk", noisy, other, "-o", "r.html")
    seen, unseen = ({table["name"]: table["rows"] for table in evaluation["tables"]}
                    for evaluation in data_of(tmp_path / "r.html")["evaluations"])
    assert {row[-1] - 1 for row in seen["suspects"][:len(CHANGED)]} == set(CHANGED)
    assert "suspects" not in unseen


def test_what_cannot_be_audited_is_refused(wordkiln, noisy):
    for flags in (("-o", "m.wk"), ("--model", "regressor"), ("-k", 0)):
        wordkiln.error("audit", "-i", noisy, *flags, status=2)
    assert "5 distinct" in wordkiln.error("audit", "-i", "-", stdin="__label__a x\n__label__b y\n")
