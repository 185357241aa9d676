"""Logs of events, recommendations and their scores."""

import collections
import csv
import datetime
import json
import random

import numpy as np
import pytest

from support import ROOT, Program

ITEMS = [f"item {number}" for number in range(60)]
LOG = ("--group-by", "user", "--order-by", "time", "--text-field", "item")


def walks(count, seed=1):
    """Each user goes some way round the ring of items."""
    rng = random.Random(seed)
    starts = [(rng.randrange(len(ITEMS)), rng.randint(3, 8)) for _ in range(count)]
    return [[ITEMS[(start + step) % len(ITEMS)] for step in range(size)] for start, size in starts]


WALKS = walks(500)


def write_log(path, sequences, spell=str):
    events = [(user, item, spell(step)) for user, items in enumerate(sequences)
              for step, item in enumerate(items)]
    random.Random(1).shuffle(events)
    with path.open("w", newline="") as out:
        csv.writer(out).writerows([("User", "Item", "Time"), *events])


def write_lists(path, sequences):
    path.write_text("".join(json.dumps({"items": items}) + "\n" for items in sequences))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("items")
    write_log(folder / "log.csv", WALKS)
    Program(folder)("train", ROOT / "configs" / "items.yaml", "-i", "log.csv", "-o", "m.wk", *LOG,
                    "--dim", 24, "--hold-out-last", "--threads", 1)
    return folder / "m.wk"


def tables(wordkiln, model):
    for table in ("input", "output"):
        wordkiln("export", model, f"{table}.npy", "--format", "npy", "--vectors", table)
    return ((wordkiln.folder / "input_words.txt").read_text().splitlines(),
            *(np.load(wordkiln.folder / f"{table}.npy") for table in ("input", "output")))


def in_some_zone(step):
    zone = datetime.timezone(datetime.timedelta(minutes=step * 330 % 1380 - 690))
    start = datetime.datetime(2023, 12, 31, 23, 59, 59, tzinfo=datetime.timezone.utc)
    return (start + datetime.timedelta(seconds=step * 0.4)).astimezone(zone).isoformat()


@pytest.mark.parametrize("spell", [
    lambda step: 5 * step - 7, lambda step: step / 4 - 1, lambda step: 1700000000 * 10**9 + step,
    lambda step: datetime.date(2024, 2, 26) + datetime.timedelta(step), in_some_zone,
    lambda step: f"2024/3/9 {step + 7}:05"])
def test_a_log_trains_as_its_sequences_do(wordkiln, tmp_path, spell):
    write_log(tmp_path / "log.csv", WALKS, spell)
    write_lists(tmp_path / "lists.jsonl", [items[:-1] for items in WALKS])
    train = ("train", "--dim", 4, "--epochs", 1, "--subsample", 0, "--deterministic")
    wordkiln(*train, "-i", "log.csv", "-o", "log.wk", *LOG, "--hold-out-last")
    wordkiln(*train, "-i", "lists.jsonl", "-o", "lists.wk")
    for ours, plain in zip(tables(wordkiln, "log.wk"), tables(wordkiln, "lists.wk")):
        np.testing.assert_array_equal(ours, plain)


def test_hold_out_last_shortens_lines_of_text(wordkiln, tmp_path):
    (tmp_path / "lines.txt").write_text("a b c \nb a d\ne\n")
    wordkiln("train", "-i", "lines.txt", "-o", "m.wk", "--min-count", 1, "--hold-out-last")
    assert tables(wordkiln, "m.wk")[0] == ["a", "b"]


def test_recommend_ranks_as_plain_code_does(wordkiln, model, tmp_path):
    names, inputs, outputs = tables(wordkiln, model)
    histories = walks(400, seed=2)
    write_log(tmp_path / "new.csv", histories)
    answers = wordkiln.json("recommend", model, "new.csv", *LOG, "-k", 4, "--format", "jsonl")
    assert [answer["id"] for answer in answers] == [*map(str, range(400))]
    for history, answer in zip(histories, answers):
        ids = [names.index(item) for item in reversed(history)]
        scores = outputs @ np.average(inputs[ids], axis=0, weights=0.5 ** np.arange(len(ids)))
        scores[ids] = -np.inf
        assert answer["scores"] == pytest.approx(np.sort(scores)[:-5:-1], abs=1e-4)
        assert answer["scores"] == pytest.approx(
            [scores[names.index(item)] for item in answer["items"]], abs=1e-4)


def test_eval_tests_the_last_item_as_recommend_ranks(wordkiln, model, tmp_path):
    write_log(tmp_path / "log.csv", WALKS)
    write_lists(tmp_path / "histories.jsonl", [items[:-1] for items in WALKS])
    answers = wordkiln.json("recommend", model, "histories.jsonl", "-k", 2, "--format", "jsonl")
    counts = collections.Counter(item for items in WALKS for item in items[:-1])
    popular = sorted(counts, key=lambda item: (-counts[item], item))
    [scores] = wordkiln.json("eval", model, "log.csv", *LOG, "--hold-out-last", "-k", 2, "--json")
    assert scores["task"] == "next-item" and scores["hit_rate"] > 0.8
    assert scores["hit_rate"] == pytest.approx(
        np.mean([items[-1] in answer["items"] for items, answer in zip(WALKS, answers)]))
    assert scores["popular_hit_rate"] == pytest.approx(np.mean(
        [items[-1] in [item for item in popular if item not in items[:-1]][:2] for items in WALKS]))


def test_valid_scores_the_items_that_are_held_out(wordkiln, tmp_path):
    write_log(tmp_path / "log.csv", WALKS)
    result = wordkiln("train", "-i", "log.csv", "--valid", "log.csv", "--valid-task", "next-item",
                      "-o", "m.wk", *LOG, "--hold-out-last", "--epochs", 1, "--subsample", 0)
    [scores] = wordkiln.json("eval", "m.wk", "log.csv", *LOG, "--hold-out-last", "--json")
    assert f"hit_rate {scores['hit_rate']:.5g}" in result.stderr


def test_neighbors_and_steps_rank_by_context(wordkiln, model, tmp_path):
    names, inputs, outputs = tables(wordkiln, model)
    scores = inputs @ outputs.T
    np.fill_diagonal(scores, -np.inf)
    best = dict(zip(names, (names[column] for column in scores.argmax(axis=1))))
    answers = wordkiln.json("neighbors", model, "--all", "--by", "context", "-k", 1, "--json")
    assert {answer["query"]: answer["neighbors"][0]["word"] for answer in answers} == best
    [one] = wordkiln.json("neighbors", model, names[0], "--by", "context", "--json")
    assert one["neighbors"][0]["similarity"] == pytest.approx(scores[0].max(), abs=1e-4)
    write_lists(tmp_path / "lists.jsonl", WALKS)
    [steps] = wordkiln.json("eval", model, "lists.jsonl", "--task", "next-item", "--by", "context",
                            "-k", 1, "--json")
    assert steps["hit_rate"] == pytest.approx(
        np.mean([best[a] == b for items in WALKS for a, b in zip(items, items[1:])]))
    assert "--by cosine" in wordkiln.error("recommend", "input.npy", stdin="x")
    assert wordkiln("recommend", "input.npy", "lists.jsonl", "--by", "cosine").stdout


def test_unknown_histories_get_the_most_frequent_items_among_those_allowed(wordkiln, model,
                                                                           tmp_path):
    names = tables(wordkiln, model)[0]
    (tmp_path / "stock.txt").write_text("\n".join([names[9], names[3], names[5], "gone"]))
    write_lists(tmp_path / "new.jsonl", [[], ["nothing"], [names[3], "nothing"]])
    result = wordkiln("recommend", model, "new.jsonl", "--among", "stock.txt", "-k", 2)
    rows = [line.split("\t") for line in result.stdout.splitlines()]
    assert rows[:4] == [[user, names[rank], "0.000000"] for user in "12" for rank in (3, 5)]
    assert {item for _, item, _ in rows[4:]} == {names[5], names[9]}
    assert "got the most frequent: 2" in result.stderr and "1 of its 4" in result.stderr


def test_events_in_several_json_files_join(wordkiln, model, tmp_path):
    events = [{"user": 10, "item": ITEMS[1], "time": 2}, {"user": 9, "time": 1},
              {"item": ITEMS[5], "time": 1}, {"user": 10, "item": ITEMS[0], "time": 1}]
    for name, own in (("a.jsonl", events[:3]), ("b.jsonl", events[3:])):
        (tmp_path / name).write_text("".join(json.dumps(event) + "\n" for event in own))
    write_lists(tmp_path / "list.jsonl", [ITEMS[:2]])
    result = wordkiln("recommend", model, "a.jsonl", "b.jsonl", *LOG, "--format", "jsonl")
    [plain] = wordkiln.json("recommend", model, "list.jsonl", "--format", "jsonl")
    assert json.loads(result.stdout) == {**plain, "id": 10}
    assert "left out 2 of 4 events" in result.stderr


@pytest.mark.parametrize("time, cause", [("01/02/2024", "ISO date"), ("2024-02-30", "ISO date"),
                                         ("", "ISO date"), ("2024-02-01", "a date among numbers")])
def test_an_unclear_time_is_named(wordkiln, model, tmp_path, time, cause):
    (tmp_path / "log.csv").write_text(f"user,item,time\n1,a,5\n1,b,{time}\n")
    message = wordkiln.error("recommend", model, "log.csv", *LOG)
    assert "log.csv:3:" in message and cause in message
    assert "left out 1 of 2" in wordkiln("recommend", model, "log.csv", *LOG, "--bad-records",
                                         "skip").stderr


def test_mistakes_with_a_log_name_their_cure(wordkiln, tmp_path):
    write_log(tmp_path / "log.csv", WALKS)
    (tmp_path / "words.txt").write_text("a\nb\n" * 9)
    (tmp_path / "words.csv").write_text("text,user\n" + "a,1\nb,1\n" * 9)
    train = ("train", "-o", "m.wk", "-i")
    assert "--group-by" in wordkiln.error(*train, "log.csv", "--text-field", "time")
    assert "--group-by" in wordkiln.error(*train, "words.csv")
    assert "--group-by" not in wordkiln.error(*train, "words.txt")
    assert "--group-by" in wordkiln.error(*train, "log.csv", *LOG[2:], status=2)
    assert "--group-by one of" in wordkiln.error(*train, "log.csv", *LOG[2:], "--group-by", "who")
    assert "no label" in wordkiln.error(*train, "log.csv", *LOG, "--model", "classifier", status=2)


def test_a_line_may_be_one_item_with_spaces_and_unknown_items_are_counted(wordkiln):
    wordkiln("train", ROOT / "configs/items.yaml", "-i", ROOT / "data/events.csv", "-o", "m.wk",
             "--group-by", "user", "--order-by", "time", "--text-field", "item")
    result = wordkiln("recommend", "m.wk", "-k", 1, stdin="sleeping bag\ntent kayak canoe\n")
    assert "no known item" not in result.stderr and "histories: 2" in result.stderr
    assert result.stdout.split("\t")[1] in (
        "tent", "camping mat", "head torch", "gas stove", "water filter")
