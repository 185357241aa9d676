"""`filter` with scores, several steps, rejects, statistics and restarts."""

import csv
import json
import os
import random
import shutil
import subprocess
import time

import numpy as np
import pytest

from support import TIMEOUT, TOPICS, Program, needs_mpi, on_ranks, topic_lines

WORDS = [word for words in TOPICS.values() for word in words]
STEPS = """steps:
  - {name: land, model: ../topics.wk, label: ships, max: 0.5}
  - {name: fluency, model: ../words.wk, top: 60%}
  - {name: sky, model: ../topics.wk, label: sky, min: 0.001, top: 0.25}
  - {name: food, model: ../topics.wk, drop: {food: 0.05}}
annotate: true
"""
NAMES = ["land", "fluency", "sky", "food"]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    wordkiln = Program(tmp_path_factory.mktemp("models"))
    wordkiln("train", "--model", "classifier", "-i", "-", "-o", "topics.wk", "--threads", 1,
             "--head", "linear", "--epochs", 5,
             stdin="".join(f"__label__{topic} {line}\n" for topic, line in topic_lines(300)))
    # Strange words come in runs, so the model finds `<unk>` after `<unk>` very likely.
    lines = [line for _, line in topic_lines(1500)]
    lines += [" ".join(f"x{n}y{i}" for i in range(12)) for n in range(300)]
    wordkiln("train", "--model", "lm", "-i", "-", "-o", "words.wk", "--dim", 16, "--epochs", 3,
             "--threads", 1, stdin="\n".join(lines))
    (wordkiln.folder / "rules").mkdir()
    (wordkiln.folder / "rules/steps.yaml").write_text(STEPS)
    return wordkiln.folder


def write_shards(folder, sizes, seed=1):
    """Texts repeat, so there are ties within shards and between them."""
    rng = random.Random(seed)
    texts = [" ".join(rng.choices(WORDS, k=rng.randint(1, 6))) for _ in range(150)]
    folder.mkdir()
    records = []
    for number, size in enumerate(sizes):
        shard = [{"id": len(records) + n, "text": rng.choice(texts)} for n in range(size)]
        (folder / f"{number:02}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in shard))
        records += shard
    return records


def records_in(folder):
    return [json.loads(line) for path in sorted(folder.iterdir())
            for line in path.read_text().splitlines()]


def results_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*")
            if path.is_file() and "/." not in f"/{path.relative_to(folder)}"}


def run_into(folder, models):
    folder.mkdir(exist_ok=True)
    return ("filter", models / "rules/steps.yaml", "in", "-o", folder / "kept",
            "--rejects", folder / "rejects", "--stats", folder / "stats.json")


def best(scores, ids, share):
    return set(sorted(ids, key=lambda n: -scores[n])[:int(share * len(ids) + 0.5)])


@pytest.mark.parametrize("seed", range(3))
def test_steps_agree_with_plain_code(wordkiln, tmp_path, models, seed):
    records = write_shards(tmp_path / "in", [700, 0, 3, 400 + seed], seed)
    wordkiln(*run_into(tmp_path, models), "--threads", 1 + 3 * seed)

    def probabilities(label):
        return [answer["scores"][0] for answer in wordkiln.json(
            "predict", models / "topics.wk", "in", "--label", label, "--format", "jsonl")]

    scores = {"land": probabilities("ships"), "sky": probabilities("sky"),
              "food": probabilities("food"),
              "fluency": [row["fluency"] for row in wordkiln.json(
                  "filter", models / "words.wk", "in", "-o", "-", "--annotate", "fluency")]}
    reach = [list(range(len(records)))]
    reach.append([n for n in reach[0] if scores["land"][n] <= 0.5])
    reach.append(sorted(best([-score for score in scores["fluency"]], reach[1], 0.6)))
    reach.append(sorted(n for n in best(scores["sky"], reach[2], 0.25) if scores["sky"][n] >= 1e-3))
    reach.append([n for n in reach[3] if scores["food"][n] < 0.05])
    for name, seen, passed in zip(NAMES, reach, reach[1:]):
        assert 0 < len(passed) < len(seen)
        for n in seen:
            records[n][name] = pytest.approx(scores[name][n], rel=1e-5)
        for n in set(seen) - set(passed):
            records[n]["rejected_by"] = name
    assert records_in(tmp_path / "kept") == [records[n] for n in reach[4]]
    assert records_in(tmp_path / "rejects") == [r for r in records if "rejected_by" in r]

    stats = json.loads((tmp_path / "stats.json").read_text())
    assert (stats["records"], stats["kept"]) == (len(records), len(reach[4]))
    assert [step["name"] for step in stats["steps"]] == NAMES
    for step, seen, passed in zip(stats["steps"], reach, reach[1:]):
        assert (step["seen"], step["dropped"]) == (len(seen), len(seen) - len(passed))
        ranked = sorted(scores[step["name"]][n] for n in seen)
        assert {"0.1", "0.5", "0.9"} < set(step["quantiles"])
        for share, score in step["quantiles"].items():
            rank = -(-round(100 * float(share)) * len(ranked) // 100)
            assert score == pytest.approx(ranked[rank - 1], rel=1.1e-3)


def test_a_regressor_is_a_step(wordkiln, tmp_path, models):
    grades = dict(zip(TOPICS, [-2, -1, 0, 1, 2]))
    graded = "".join(f"__label__{grades[topic]} {line}\n" for topic, line in topic_lines(200))
    wordkiln("train", "--model", "regressor", "-i", "-", "-o", "grades.wk", "--threads", 1,
             stdin=graded)
    records = write_shards(tmp_path / "in", [300, 200])
    scores = [row["score"] for row in wordkiln.json("predict", "grades.wk", "in", "--format",
                                                    "jsonl")]
    for rule, ids in {"--top 80%": best(scores, range(500), 0.8),
                      "--min -1 --max -0.1": [n for n in range(500) if -1 <= scores[n] <= -0.1]
                      }.items():
        wordkiln("filter", "grades.wk", "in", "-o", "out", *rule.split(), "--annotate", "grade")
        assert min(scores[n] for n in ids) < 0
        assert records_in(tmp_path / "out") == [
            {**records[n], "grade": pytest.approx(scores[n], abs=1e-5)} for n in sorted(ids)]


def test_a_maximum_of_one_admits_fasttexts_probabilities_above_it(wordkiln, tmp_path):
    wordkiln("train", "--model", "classifier", "--compatible", "fasttext", "-i", "-", "-o", "m.wk",
             "--buckets", 100, "--lr", 1, "--epochs", 2000, "--threads", 1, "--loss", "softmax",
             stdin="__label__a oak\n__label__b sail\n" * 20)
    assert wordkiln("filter", "m.wk", "-", "-o", "-", "--label", "a", "--max", 1, "--annotate",
                    "p", stdin="oak " * 99).stdout.endswith("\t1.00001")


def test_unknown_words_are_not_fluent(wordkiln, tmp_path, models):
    known = next(topic_lines(1, seed=5))[1]
    (tmp_path / "a.txt").write_text(f"{'qq zz ' * 6}\n{known}\n\n")
    plain = [row["perplexity"] for row in wordkiln.json(
        "eval", models / "words.wk", "a.txt", "--per-record", "--json")[:2]]
    lines = wordkiln("filter", models / "words.wk", "a.txt", "-o", "-", "--annotate", "p").stdout
    strange, fluent, empty = (line.split("\t")[1] for line in lines.splitlines())
    assert plain[0] < plain[1] == pytest.approx(float(fluent), rel=1e-4)
    assert float(strange) > 50 * plain[1] and empty == ""
    for rule in ("--max", 1.5 * plain[1]), ("--top", "34%"):
        assert wordkiln("filter", models / "words.wk", "a.txt", "-o", "-",
                        *rule).stdout == known + "\n"


def test_a_table_and_its_rejects_get_columns(wordkiln, tmp_path, models):
    (tmp_path / "a.csv").write_bytes("id;text\r\né;moon star\r\n2;sail mast\r\n".encode("utf-16"))
    (tmp_path / "s.YML").write_bytes(
        f"\ufeffAnnotate: yes\r\nsteps:\r\n- model: {models}/topics.wk\r\n  keep: [sky, 'food:.5']"
        f"\r\n- name: p\r\n  model: {models}/words.wk\r\n".encode())
    wordkiln("filter", "s.YML", "a.csv", "-o", "out", "--rejects", "no", "--encoding", "utf-16")
    (kept,), (rejected,) = (csv.DictReader((tmp_path / name).read_text("utf-16").splitlines(),
                                           delimiter=";") for name in ("out/a.csv", "no/a.csv"))
    assert list(kept) == ["id", "text", "topics", "p"]
    assert kept["id"] == "é" and float(kept["p"]) > 1 > float(kept["topics"]) > 0.5
    assert float(rejected.pop("topics")) < 0.5
    assert rejected == {"id": "2", "text": "sail mast", "p": "", "rejected_by": "topics"}


def test_a_run_that_is_killed_at_random_ends_as_an_unbroken_one(wordkiln, tmp_path, models):
    write_shards(tmp_path / "in", [1500] * 6)
    start = time.monotonic()
    wordkiln(*run_into(tmp_path / "unbroken", models))
    seconds = time.monotonic() - start
    expected = results_in(tmp_path / "unbroken")
    for attempt, share in enumerate(np.random.default_rng(1).uniform(0.05, 0.6, 8)):
        with wordkiln.start(*run_into(tmp_path / "broken", models), "--resume", "--threads",
                            1 + attempt % 3) as process:
            time.sleep(share * seconds)
            process.kill()
        assert results_in(tmp_path / "broken").items() <= expected.items()
    wordkiln(*run_into(tmp_path / "broken", models), "--resume")
    assert results_in(tmp_path / "broken") == expected
    assert "skipped 6" in wordkiln(*run_into(tmp_path / "broken", models), "--resume").stderr
    assert results_in(tmp_path / "broken") == expected


def test_resuming_follows_the_inputs(wordkiln, tmp_path, models):
    write_shards(tmp_path / "in", [300] * 3)
    (tmp_path / "in/01.jsonl").rename(tmp_path / "late")
    wordkiln(*run_into(tmp_path / "resumed", models))
    (tmp_path / "late").rename(tmp_path / "in/01.jsonl")
    (tmp_path / "in/02.jsonl").write_text('{"text": "moon star"}\nnot JSON\n' * 90)
    wordkiln.error(*run_into(tmp_path / "resumed", models), "--resume")
    for name, flags in ("resumed", ["--resume"]), ("fresh", []):
        wordkiln(*run_into(tmp_path / name, models), *flags, "--bad-records", "skip")
    assert results_in(tmp_path / "resumed") == results_in(tmp_path / "fresh")
    assert json.loads((tmp_path / "fresh/stats.json").read_text())["bad_records"] == 90


def test_resuming_refuses_other_models_and_rules(wordkiln, tmp_path, models):
    write_shards(tmp_path / "in", [50, 50])
    shutil.copy(models / "topics.wk", tmp_path / "m.wk")
    command = ("filter", "m.wk", "in", "-o", "out", "--label", "sky", "--min")
    wordkiln(*command, 0.5)
    before = results_in(tmp_path / "out")
    assert sorted(os.listdir(tmp_path / "out")) == sorted(os.listdir(tmp_path / "in"))
    for change in (0.6,), (0.5, "--annotate", "q"), (0.5, "--text-field", "id"):
        assert "have changed" in wordkiln.error(*command, *change, "--resume", status=2)
    shutil.copy(models / "topics.wk", tmp_path / "m.wk")
    assert "skipped 2" in wordkiln(*command, 0.5, "--resume").stderr
    wordkiln("quantize", models / "topics.wk", "m.wk")
    assert "have changed" in wordkiln.error(*command, 0.5, "--resume", status=2)
    assert results_in(tmp_path / "out") == before

    shutil.rmtree(tmp_path / ".out.wordkiln")
    messages = wordkiln(*command, 0.5, "--resume").stderr
    assert "on trust" in messages and "skipped 2" in messages


@needs_mpi
def test_ranks_agree_on_the_top(wordkiln, tmp_path, models):
    write_shards(tmp_path / "in", [500, 20, 300, 100])
    wordkiln(*run_into(tmp_path / "plain", models))
    subprocess.run(on_ranks(3, *run_into(tmp_path / "ranks", models)), cwd=tmp_path,
                   timeout=TIMEOUT, check=True)
    assert results_in(tmp_path / "ranks") == results_in(tmp_path / "plain")
    assert "skipped 4" in wordkiln(*run_into(tmp_path / "ranks", models), "--resume").stderr


@pytest.mark.parametrize("arguments, message", [
    ("topics.wk a -o out --top 10%", "--label"),
    ("topics.wk a -o out --label sky --top 10", "such as 10%"),
    ("topics.wk a -o out --label sky --min 65", "from 0 to 1"),
    ("topics.wk a -o out --label sky --min nan", "expected a number"),
    ("words.wk a -o out --min 9 --max -1", "nothing would pass"),
    ("words.wk a -o out --keep oak", "no labels"),
    ("words.wk a -o out --max 9 --group-by user", "leave out --group-by"),
    ("words.wk - -o - --top 1%", "twice"),
    ("words.wk a -o out --max 9 --rejects out/no", "side by side"),
    ("words.wk a -o out --max 9 --rejects .", "side by side"),
    ("words.wk a -o ../out --max 9 --rejects .", "also an input"),
    ("words.wk a -o out --max 9 --stats a", "also an input"),
    ("words.wk a -o out --max 9 --stats out/a", "is an output"),
    ("words.wk a -o out --max 9 --stats words.wk", "is a model"),
    ("s.yaml a -o out --min 1", "set it in s.yaml"),
])
def test_a_wrong_command_loses_nothing(wordkiln, tmp_path, models, arguments, message):
    shutil.copytree(models, tmp_path, dirs_exist_ok=True)
    (tmp_path / "a").write_text("oak\n")
    before = results_in(tmp_path)
    assert message in wordkiln.error("filter", *arguments.split(), status=2)
    assert results_in(tmp_path) == before


@pytest.mark.parametrize("text, message", [
    ("", "s.yaml:1: expected `key: value`"),
    ("steps: []", "no `steps`"),
    ("steps:\n- model: words.wk\n---\nannotate: true", "s.yaml:4: this is a second YAML document"),
    ("steps:\n- {model: topics.wk, keep: []}", "keep: the list is empty"),
    ("steps:\n  model: words.wk", "s.yaml:1: steps: expected a list"),
    ("steps:\n- {model: words.wk", "not valid YAML"),
    ("steps:\n- model: words.wk\n  maxx: 3", "s.yaml:3: maxx: unknown key (did you mean 'max'?)"),
    ("steps:\n- model: words.wk\n  max: 3\n  max: 4", "s.yaml:4: max: this is given twice"),
    ("steps:\n- model: words.wk\n  max: 0,5", "s.yaml:3: max: expected a number"),
    ("steps:\n- model: words.wk\n  max:", "s.yaml:3: max: expected one value"),
    ("steps:\n- {max: 3}", "s.yaml:2: this step has no `model`"),
    ("steps:\n- &a {model: words.wk, max: 3}\n- *a", "a name of its own"),
    ("steps:\n- {model: words.wk, keep: &a [*a]}", "expected one value"),
    ("steps:\n- {model: words.wk}\n- {name: b, model: topics.wk, label: skye}", "step 'b'"),
])
def test_a_wrong_file_of_steps_is_explained(wordkiln, tmp_path, models, text, message):
    shutil.copytree(models, tmp_path, dirs_exist_ok=True)
    (tmp_path / "s.yaml").write_text(text)
    assert message in wordkiln.error("filter", "s.yaml", "s.yaml", "-o", "out", status=2)


def test_an_empty_archive_and_an_old_output_draw_warnings(wordkiln, tmp_path, models):
    (tmp_path / "a.txt").write_text("oak\n")
    (tmp_path / "b.txt.gz").touch()
    flags = ("-o", "out", "--keep", "trees")
    assert "warning" not in wordkiln("filter", models / "topics.wk", "a.txt", *flags).stderr
    messages = wordkiln("filter", models / "topics.wk", "b.txt.gz", *flags).stderr
    assert "b.txt.gz: it has no bytes" in messages and "out/a.txt: it is not from" in messages
