"""Parquet through the program, checked with pyarrow and DuckDB."""

import datetime
import decimal
import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordkiln
from support import BINARY, TOPICS, topic_lines

SCHEMA = pa.schema([
    ("id", pa.int64(), False), ("text", pa.large_string()), ("flag", pa.bool_()),
    ("topic", pa.dictionary(pa.int32(), pa.string())), ("price", pa.decimal128(9, 2)),
    ("seen", pa.timestamp("us", "UTC")), ("numbers", pa.list_(pa.list_(pa.int16()))),
    ("meta", pa.struct([("body", pa.string()), ("tags", pa.list_(pa.string()))])),
    ("counts", pa.map_(pa.string(), pa.float64())), ("blob", pa.binary(3)), ("none", pa.null()),
], metadata={"licence": "CC0 é"})


def nested_table(rows, seed=1):
    rng = random.Random(seed)

    def maybe(value):
        return None if rng.random() < 0.15 else value

    def numbers():  # a few are longer than a page, and than what is copied at once
        return [maybe(rng.randrange(999)) for _ in range(rng.choice([0, 1, 5] * 30 + [3000]))]

    return pa.Table.from_pylist([{
        "id": n, "text": maybe(line), "flag": maybe(n % 3 == 0), "topic": topic,
        "price": maybe(decimal.Decimal(n) / 4), "blob": maybe(rng.randbytes(3)),
        "seen": maybe(datetime.datetime(2020, 1, 1) + datetime.timedelta(seconds=n)),
        "numbers": maybe([maybe(numbers()) for _ in range(rng.randrange(3))]),
        "meta": maybe({"body": maybe(line), "tags": maybe([maybe(topic)] * rng.randrange(3))}),
        "counts": maybe([(word, maybe(rng.random())) for word in sorted(set(line.split()[:2]))]),
    } for n, (topic, line) in enumerate(topic_lines(rows, seed))], SCHEMA)


@pytest.fixture
def model(command, classifier):
    classifier.save("m.wk")
    return "m.wk"


@pytest.mark.parametrize("seed, writing", list(enumerate([
    dict(compression="zstd", row_group_size=100),
    dict(compression={"text": "gzip", "id": "snappy"}, data_page_size=500, use_dictionary=False),
    dict(data_page_version="2.0", write_page_index=True, row_group_size=333, data_page_size=900),
    dict(flavor="spark", use_compliant_nested_type=False, store_schema=False, row_group_size=7),
])))
def test_rows_keep_their_values_schema_and_compression(command, model, classifier, seed, writing):
    pq.write_table(nested_table(900, seed), "a.parquet", **writing)
    command("filter", model, "a.parquet", "-o", "out", "--rejects", "no", "--label", "sky",
            "--min", 0.5, "--annotate", "sky", "--threads", 1 + seed)
    source = pq.ParquetFile("a.parquet")
    rows = source.read().to_pylist()
    for row, (score,) in zip(rows, classifier.predict_proba([r["text"] for r in rows], ["sky"])):
        row.update({"sky": score}, **({"rejected_by": "sky"} if score < 0.5 else {}))

    for folder, added in ("out", ["sky"]), ("no", ["sky", "rejected_by"]):
        result = pq.ParquetFile(f"{folder}/a.parquet")
        expected = [row for row in rows if ("rejected_by" in row) == (folder == "no")]
        assert len(expected) > 100 and result.read().to_pylist() == expected
        assert result.schema_arrow.names == SCHEMA.names + added
        assert list(result.schema_arrow)[:len(SCHEMA)] == list(source.schema_arrow)
        assert result.schema_arrow.metadata == source.schema_arrow.metadata
        for column in range(source.metadata.num_columns):
            assert result.schema.column(column) == source.schema.column(column)
            assert (result.metadata.row_group(0).column(column).compression
                    == source.metadata.row_group(0).column(column).compression)

    query = f"select {', '.join(f'{name}::varchar' for name in SCHEMA.names)} from"
    assert (sorted(duckdb.sql(f"{query} 'out/a.parquet' union all {query} 'no/a.parquet'")
                   .fetchall(), key=lambda row: int(row[0]))
            == duckdb.sql(f"{query} 'a.parquet'").fetchall())


def test_small_remainders_share_a_row_group_and_none_is_a_valid_file(command, model):
    table = nested_table(1000)
    os.mkdir("in")
    pq.write_table(table, "in/a", row_group_size=100)
    pq.write_table(table.slice(0, 0), "in/empty.parquet")
    command("filter", model, "in", "-o", "out", "--label", "sky", "--top", "4%")
    assert [pq.read_metadata("out/a").num_rows, pq.read_metadata("out/a").num_row_groups] == [40, 1]
    command("filter", model, "in", "-o", "out", "--keep", "sky", "--drop", "sky")
    for name in "a", "empty.parquet":
        assert pq.read_table(f"out/{name}").schema.equals(pq.read_schema("in/a"), True)
        assert duckdb.sql(f"select count(*) from read_parquet('out/{name}')").fetchall() == [(0,)]


def test_a_file_from_duckdb_gets_labels_and_spark_sees_them(command, model):
    duckdb.sql("""copy (select 'moon star' as text, 1.5 as grade, uuid() as id) to 'a.parquet'
                  (kv_metadata {'org.apache.spark.sql.parquet.row.metadata': '{}', 'k': 'v'})""")
    command("filter", model, "a.parquet", "-o", "out", "--annotate", "q")
    assert (duckdb.sql("select text, grade, id from 'out/a.parquet' where q_label = 'sky'")
            .fetchall() == duckdb.sql("from 'a.parquet'").fetchall())
    assert pq.read_metadata("out/a.parquet").metadata == {b"k": b"v"}
    assert "'q_label' al" in command.error("filter", model, "out", "-o", "o", "--annotate", "q")
    answer, = command.json("predict", model, "out", "--id-field", "grade", "--format", "jsonl")
    assert answer["id"] == "1.5"


def test_every_command_reads_it_as_it_reads_jsonl(command):
    table = nested_table(400).select(["id", "text", "topic", "meta"])
    pq.write_table(table, "a.parquet", row_group_size=150)
    Path("a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in table.to_pylist()))

    def results(name):
        command("train", "--model", "classifier", "-i", name, "-o", "m.wk", "--deterministic",
                "--head", "linear", "--epochs", 3)
        command("train", "-i", name, "-o", "v.wk", "--dim", 8, "--deterministic")
        return (command("predict", "m.wk", name, "--id-field", "id", "--format", "jsonl").stdout,
                {**command.json("eval", "m.wk", name, "--json")[0], "file": ""},
                command("vectors", "v.wk", stdin="oak").stdout,
                command("search", "v.wk", "--docs", name, "--id-field", "id", "oak elm").stdout,
                command("audit", "-i", name, "-k", 5, "--format", "jsonl", "--threads", 1).stdout)

    assert results("a.parquet") == results("a.jsonl")
    bodies = [(meta or {}).get("body") or "" for meta in table["meta"].to_pylist()]
    assert (command("predict", "m.wk", "a.parquet", "--text-field", "meta.body").stdout
            == command("predict", "m.wk", stdin="\n".join(bodies) + "\n").stdout)
    pq.write_table(table.select(["text"]), "b.parquet")
    assert sorted(wordkiln.train([Path("a.parquet"), Path("b.parquet")], model="classifier",
                                 label_from="file", epochs=1).labels) == ["a", "b"]


def write_both(rows, schema):
    pq.write_table(pa.Table.from_pylist(rows).cast(pa.schema(schema)), "a.parquet",
                   row_group_size=40)
    Path("a.jsonl").write_text("".join(json.dumps(row, default=str) + "\n" for row in rows))


CENTS = pa.decimal128(3, 2)


@pytest.mark.parametrize("kind, value, type", [
    ("regressor", lambda share: share, pa.float64()),
    ("regressor", lambda share: share, pa.float16()),
    ("regressor", lambda share: share, CENTS),
    ("regressor", lambda share: int(4 * share), pa.int8()),
    ("classifier", lambda share: {"a": share, "b": 1 - share},
     pa.struct({"a": pa.float32(), "b": CENTS})),
    ("classifier", lambda share: [f"{share}", "c", "c"], pa.list_(pa.string())),
])
def test_scores_and_shares_are_learnt_as_from_jsonl(command, kind, value, type):
    shares = dict(zip(TOPICS, [0.0, 0.25, 0.5, 0.75, 1.0]))
    write_both([{"text": line, "y": value(shares[topic])} for topic, line in topic_lines(60)],
               {"text": pa.string(), "y": type})

    def results(name):
        command("train", "--model", kind, "-i", name, "-o", "m.wk", "--label-field", "y",
                "--threads", 1, "--epochs", 3)
        return {**command.json("eval", "m.wk", name, "--label-field", "y", "--json")[0], "file": ""}

    assert results("a.parquet") == results("a.jsonl")


def test_a_map_holds_shares(command):
    duckdb.sql("""copy (select 'oak ' || n as text, map {'a': 0.7, 'b': 0.3} as label
                        from range(20) t(n)) to 'a.parquet'""")
    (label, share), = wordkiln.train("a.parquet", model="classifier").predict("oak")
    assert (label, share) == ("a", pytest.approx(0.7, abs=0.05))


@pytest.mark.parametrize("good, bad, problem", [
    (float, None, "the score is missing"), (float, float("nan"), "the score is missing or NaN"),
    (float, float("inf"), "the score 'inf' is not"), (str, "good", "the score 'good' is not")])
def test_a_bad_score_is_named_by_its_row_or_skipped(command, good, bad, problem):
    scores = [good(n) if n != 12 else bad for n in range(20)]
    pq.write_table(pa.table({"text": [line for _, line in topic_lines(20)], "score": scores}),
                   "a.parquet", row_group_size=5)
    train = ("train", "--model", "regressor", "-i", "a.parquet", "-o", "m.wk")
    assert f"a.parquet:13: {problem}" in command.error(*train)
    assert "skipped 1 bad record, the first on row 13" in command(*train, "--bad-records",
                                                                  "skip").stderr


def test_bytes_that_are_not_text_are_a_bad_record(command, model):
    pq.write_table(pa.table({"text": [b"moon", b"caf\xe9", b"star"]}), "a.parquet")
    assert "a.parquet:2: this is not UTF-8" in command.error("predict", model, "a.parquet")
    answers = command.json("predict", model, "a.parquet", "--format", "jsonl", "--bad-records",
                           "reply")
    assert ["error" in answer for answer in answers] == [False, True, False]
    with pytest.warns(UserWarning, match="skipped 1 bad record"):
        stats = wordkiln.filter(model, "a.parquet", "out", annotate="q", bad_records="skip")
    assert (stats["kept"], stats["bad_records"]) == (2, 1)
    assert pq.read_table("out/a.parquet")["text"].to_pylist() == [b"moon", b"star"]


@pytest.mark.parametrize("type", [pa.timestamp("ns"), pa.timestamp("ms", "Mars/Olympus"),
                                  pa.date32()])
def test_events_are_grouped_and_ordered_as_from_jsonl(command, type):
    rng = random.Random(1)
    days = rng.sample(range(-9000, 9000), 300)
    write_both([{"user": rng.randrange(30), "item": rng.randrange(20),
                 "at": datetime.datetime(1980, 1, 1) + datetime.timedelta(day)} for day in days],
               {"user": pa.int32(), "item": pa.int64(), "at": type})
    fields = ("--group-by", "user", "--order-by", "at", "--text-field", "item")

    def results(name):
        command("train", "-i", name, "-o", "m.wk", *fields, "--dim", 8, "--threads", 1)
        return (command.json("recommend", "m.wk", name, *fields, "--format", "jsonl"),
                {**command.json("eval", "m.wk", name, *fields, "--hold-out-last", "--json")[0],
                 "file": ""})

    assert results("a.parquet") == results("a.jsonl")
    pq.write_table(pq.read_table("a.parquet", columns=["item"]), "items.parquet")
    assert "give --group-by" in command.error("train", "-i", "items.parquet", "-o", "m.wk")


def test_sentence_pairs_are_recognised(command, embedding):
    lines = list(topic_lines(60))
    write_both([{"sentence1": a, "sentence2": b, "score": float(first == second)}
                for (first, a), (second, b) in zip(lines, lines[1:])],
               {"sentence1": pa.string(), "sentence2": pa.string(), "score": pa.float32()})
    embedding.save("v.wk")
    parquet, jsonl = command.json("eval", "v.wk", "a.parquet", "a.jsonl", "--json")
    assert {**parquet, "file": "a.jsonl"} == jsonl and jsonl["pairs"] == 59


def test_only_the_columns_in_use_are_decoded(command, model):
    pq.write_table(nested_table(300), "a.parquet", compression="zstd", use_dictionary=False)
    whole = command("predict", model, "a.parquet").stdout
    with open("a.parquet", "r+b") as file:
        file.seek(pq.read_metadata("a.parquet").row_group(0).column(0).data_page_offset + 1)
        file.write(b"\xff" * 200)
    assert command("predict", model, "a.parquet").stdout == whole
    assert "a.parquet" in command.error("predict", model, "a.parquet", "--id-field", "id")
    assert "a.parquet" in command.error("filter", model, "a.parquet", "-o", "out", "--keep", "sky")
    assert os.listdir("out") == []


@pytest.mark.parametrize("size", [0, 3, 5000, -1])
def test_a_cut_shard_is_named_and_leaves_no_output(command, model, size):
    pq.write_table(nested_table(200), "whole")
    Path("cut.parquet").write_bytes(Path("whole").read_bytes()[:size])
    error = command.error("filter", model, "cut.parquet", "-o", "out", "--rejects", "no", "--keep",
                          "sky", "--bad-records", "skip")
    assert "cut.parquet" in error and "truncated" in error
    assert os.listdir("out") == os.listdir("no") == []


def test_random_damage_is_an_error_or_goes_unseen(command, model):
    pq.write_table(nested_table(60), "whole", row_group_size=20)
    rng, errors = random.Random(1), 0
    for _ in range(25):
        damaged = bytearray(Path("whole").read_bytes())
        for _ in range(3):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        Path("a.parquet").write_bytes(damaged)
        result = command("filter", model, "a.parquet", "-o", "out", "--annotate", "q", status=None)
        assert result.returncode == 0 or (result.returncode == 1 and "a.parquet" in result.stderr)
        errors += result.returncode
    assert errors > 0


def test_what_cannot_work_is_explained(command, model, tmp_path):
    pq.write_table(nested_table(5), "a.parquet")
    assert "pipe" in command.error("predict", model, stdin=Path("a.parquet").read_bytes())
    assert "'meta.body'" in command.error("predict", model, "a.parquet", "--text-field", "body")
    assert "standard output" in command.error("filter", model, "a.parquet", "a.parquet", "-o", "-",
                                              "--keep", "sky", status=2)
    alone = subprocess.run([shutil.copy(BINARY, tmp_path), "predict", model, "a.parquet"],
                           capture_output=True, text=True)
    assert alone.returncode == 1 and "pip install 'wordkiln[parquet]'" in alone.stderr


def test_python_runs_the_steps_that_the_command_does(command, classifier, next_words):
    pq.write_table(nested_table(300), "a.parquet")
    classifier.save("m.wk")
    next_words.save("lm.wk")
    Path("s.yaml").write_text("annotate: true\nsteps:\n- {name: a, model: m.wk, drop: [sky]}\n"
                              "- {name: b, model: lm.wk, top: 50%}")
    command("filter", "s.yaml", "a.parquet", "-o", "command", "--stats", "stats.json")
    expected = {**json.loads(Path("stats.json").read_text()), "finished_before": 0}
    steps = [{"name": "a", "model": classifier, "drop": "sky"},
             {"name": "b", "model": next_words, "top": 0.5}]
    assert wordkiln.filter(steps, "a.parquet", "list", annotate=True) == expected
    assert wordkiln.filter("s.yaml", "a.parquet", "file", rejects="no") == expected
    assert len({Path(name, "a.parquet").read_bytes() for name in ("command", "list", "file")}) == 1
    assert pq.read_metadata("no/a.parquet").num_rows == 300 - expected["kept"]
    assert wordkiln.filter(next_words, "a.parquet", "one", top="10%")["kept"] == 30
    with pytest.raises(ValueError, match="did you mean 'top'"):
        wordkiln.filter([{"model": next_words, "topp": 0.1}], "a.parquet", "out")
    with pytest.raises(ValueError, match="single model"):
        wordkiln.filter(steps, "a.parquet", "out", min=0)


def test_a_data_set_s_description_is_no_shard(classifier, tmp_path):
    (tmp_path / "hub").mkdir()
    pq.write_table(pa.table({"text": ["oak", "elm"], "Tree": [1, 2]}), tmp_path / "hub/0.parquet")
    (tmp_path / "hub/README.md").write_text("oak\n")
    (tmp_path / "hub/dataset_info.json").write_text('{"text": "oak"}\n')
    stats = wordkiln.filter(classifier, tmp_path / "hub", tmp_path / "out", keep="trees")
    assert (stats["files"], stats["records"]) == (1, 2)
    with pytest.raises(ValueError, match="already"):
        wordkiln.filter(classifier, tmp_path / "hub", tmp_path / "out", label="trees",
                        annotate="tree")


def test_weights_count_when_labels_come_from_the_files_names(command):
    for name, weight in (("light", 1), ("heavy", 9)):
        pq.write_table(pa.table({"text": ["oak elm"] * 30, "w": [weight] * 30}), f"{name}.parquet")
    model = wordkiln.train([Path("light.parquet"), Path("heavy.parquet")], model="classifier",
                           label_from="file", weight_field="w")
    [(label, probability)] = model.predict("oak elm")
    assert label == "heavy" and probability > 0.7


def test_rows_are_parted_though_labels_come_from_folders(command, classifier):
    pq.write_table(pa.table({"text": ["oak elm", "sun moon"]}), "a.parquet")
    wordkiln.filter(classifier, "a.parquet", "kept", keep="sky", rejects="rest",
                    label_from="folder")
    assert [pq.read_table(f"{folder}/a.parquet")["text"].to_pylist()
            for folder in ("kept", "rest")] == [["sun moon"], ["oak elm"]]
