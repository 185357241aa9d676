"""`filter` copies the records that pass, and nothing else changes."""

import csv
import gzip
import io
import json
import os
import subprocess

import pytest

from support import TIMEOUT, Program, needs_mpi, on_ranks, topic_lines

ROWS = list(topic_lines(1500, seed=2))
RECORDS = [(topic, f'{{"n": {n}.50, "text":"{line}" , "x": "\\u00e9"}} \r\n'.encode())
           for n, (topic, line) in enumerate(ROWS)]
SHARD = b"".join(record for _, record in RECORDS)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filter")
    Program(folder)("train", "--model", "classifier", "-i", "-", "-o", "m.wk", "--threads", 1,
                    "--head", "linear", "--epochs", 5,
                    stdin="".join(f"__label__{topic} {line}\n" for topic, line in topic_lines(300)))
    return folder / "m.wk"


def records_of(*topics):
    return b"".join(record for topic, record in RECORDS if topic in topics)


@pytest.mark.parametrize("rules, topics", [
    (("--keep", "sky:0.65"), ["sky"]),
    (("--keep", "sky:0.5", "--keep", "__label__food"), ["sky", "food"]),
    (("--drop", "sky:0.5", "--drop", "food:0.5"), ["trees", "ships", "music"]),
    (("--keep", "sky:0.5", "--drop", "sky:0.1"), []),
])
def test_kept_records_are_copied_byte_for_byte(wordkiln, tmp_path, model, rules, topics):
    (tmp_path / "shards/deep").mkdir(parents=True)
    (tmp_path / "shards/deep/a.jsonl.gz").write_bytes(gzip.compress(SHARD))
    (tmp_path / "b.jsonl").write_bytes(SHARD)
    result = wordkiln("filter", model, "shards", "b.jsonl", "-o", "out", *rules, "--threads", 5)
    expected = records_of(*topics)
    assert gzip.decompress((tmp_path / "out/deep/a.jsonl.gz").read_bytes()) == expected
    assert (tmp_path / "out/b.jsonl").read_bytes() == expected
    assert f"kept {2 * len(expected.splitlines())} of 3000 records" in result.stderr


def test_annotation_adds_the_scores_that_predict_gives(wordkiln, tmp_path, model):
    (tmp_path / "a.jsonl").write_bytes(SHARD)
    wordkiln("filter", model, "a.jsonl", "-o", "out", "--keep", "sky:0", "--annotate", "q")
    answers = wordkiln.json("predict", model, "a.jsonl", "--label", "sky", "--format", "jsonl")
    lines = (tmp_path / "out/a.jsonl").read_bytes().splitlines(keepends=True)
    assert [json.loads(line)["q"] for line in lines] == [{"sky": a["scores"][0]} for a in answers]
    assert b"".join(line[:line.index(b',"q"')] + line[-4:] for line in lines) == SHARD
    assert "'q' already" in wordkiln.error("filter", model, "out", "-o", "o", "--annotate", "q")


def test_a_table_keeps_its_header_and_encoding(wordkiln, tmp_path, model):
    text = 'id;text;\r\né;"moon\nstar sun";\r\n2;oak elm;\r\n3;comet orbit\r\n'
    (tmp_path / "a.csv").write_bytes(text.encode("utf-16"))
    command = ("filter", model, "a.csv", "-o", "out", "--encoding", "utf-16", "--keep", "sky")
    wordkiln(*command)
    kept = text.replace("2;oak elm;\r\n", "")
    assert (tmp_path / "out/a.csv").read_bytes() == kept.encode("utf-16")
    wordkiln(*command, "--annotate", "q")
    rows = csv.DictReader(io.StringIO((tmp_path / "out/a.csv").read_text("utf-16")), delimiter=";")
    assert [(row["id"], row["q_label"], float(row["q_score"]) > 0.5) for row in rows] == [
        ("é", "sky", True), ("3", "sky", True)]


def test_lines_of_text_get_the_best_label(wordkiln, tmp_path, model):
    (tmp_path / "a.txt").write_text("moon star\noak elm")
    wordkiln("filter", model, "a.txt", "-o", "out", "--annotate", "q")
    lines = (tmp_path / "out/a.txt").read_text().split("\n")
    assert [line.split("\t")[:2] for line in lines] == [["moon star", "sky"], ["oak elm", "trees"]]


def test_a_killed_run_resumes_to_the_same_files(wordkiln, tmp_path, model):
    names = ["a.jsonl.gz", "b.jsonl", "c.jsonl.gz"]
    for name in names:
        (tmp_path / name).write_bytes(gzip.compress(SHARD) if name.endswith("gz") else SHARD)
    command = ("filter", model, *names, "--keep", "sky", "--annotate", "q")
    wordkiln(*command, "-o", "unbroken", "--threads", 4)

    # A pipe in the second file's place holds the run there, with most of that file read.
    (tmp_path / "b.jsonl").rename(tmp_path / "aside")
    os.mkfifo(tmp_path / "b.jsonl")
    with wordkiln.start(*command, "-o", "out", "--threads", 1) as process:
        with open(tmp_path / "b.jsonl", "wb") as pipe:
            pipe.write(SHARD)
            pipe.flush()
            process.kill()
            process.wait()
    assert os.listdir(tmp_path / "out") == names[:1]

    (tmp_path / "aside").rename(tmp_path / "b.jsonl")
    assert "skipped 1" in wordkiln(*command, "-o", "out", "--resume").stderr
    for name in names:
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "unbroken" / name).read_bytes()


@needs_mpi
def test_ranks_share_out_the_files(tmp_path, model):
    names = ["a.jsonl", "b.jsonl", "c.jsonl"]
    for name in names:
        (tmp_path / name).write_bytes(SHARD)
    result = subprocess.run(on_ranks(2, "filter", model, *names, "-o", "out", "--keep", "sky"),
                            cwd=tmp_path, capture_output=True, timeout=TIMEOUT)
    assert result.stderr.count(b"of 4500 records in 3 files") == 1, result.stderr
    assert [(tmp_path / "out" / name).read_bytes() for name in names] == [records_of("sky")] * 3


def test_an_output_never_replaces_another_input(wordkiln, tmp_path, model):
    for name in "in/deep/a", "out/deep/a":
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("oak\n")
    assert "also an input" in wordkiln.error("filter", model, "in", "./out/deep/a", "-o", "out",
                                             "--keep", "sky", status=2)
    assert (tmp_path / "out/deep/a").read_text() == "oak\n"


def test_a_damaged_shard_leaves_no_output(wordkiln, tmp_path, model):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(SHARD)[:-20])
    assert "truncated" in wordkiln.error("filter", model, "a.jsonl.gz", "-o", "o", "--keep", "sky")
    assert os.listdir(tmp_path / "o") == []


@pytest.mark.parametrize("arguments, message", [
    (("in/a", "-o", "in", "--keep", "sky"), "also an input"),
    (("in", "-o", "in/out", "--keep", "sky"), "lies in the input"),
    (("in/a", "a", "-o", "out", "--keep", "sky"), "the same output"),
    (("a", "-o", "out", "--keep", "skye:0.5"), "did you mean 'sky'"),
    (("a", "-o", "out", "--keep", "sky:65"), "from 0 to 1"),
    (("a", "-o", "out"), "nothing to do"),
])
def test_a_wrong_command_line_loses_nothing(wordkiln, tmp_path, model, arguments, message):
    (tmp_path / "in").mkdir()
    for name in "in/a", "a":
        (tmp_path / name).write_text("oak\n")
    assert message in wordkiln.error("filter", model, *arguments, status=2)
    assert (tmp_path / "in/a").read_text() == "oak\n"


@pytest.mark.parametrize("encoding, kept, dropped, start", [
    ("utf-16", "moon é 😀\r\n".encode("utf-16-be"), "oak\r\n".encode("utf-16-be"), b"\xfe\xff"),
    ("utf-32", "moon é\n".encode("utf-32-be"), "oak\n".encode("utf-32-be"), b"\0\0\xfe\xff"),
    ("cp932", b"moon \x87\x90 \x81\xe0\n", b"oak \xed\x40\n", b""),  # two forms of one character
    ("iso-2022-jp", b"moon \x1b$@0!\x1b(J\x1b(B\n", b"\x1b$B0!\x1b(B oak\n", b""),
])
def test_bytes_are_copied_exactly_in_any_encoding(wordkiln, tmp_path, model, encoding, kept,
                                                  dropped, start):
    (tmp_path / "a.txt").write_bytes(start + (dropped + kept) * 20_000)
    command = ("filter", model, "a.txt", "-o", "out", "--encoding", encoding, "--keep", "sky:0.25")
    wordkiln(*command)
    assert (tmp_path / "out/a.txt").read_bytes() == start + kept * 20_000
    wordkiln(*command, "--annotate", "q")
    text, label, _ = (tmp_path / "out/a.txt").read_text(encoding).splitlines()[-1].split("\t")
    assert (text, label) == ((start + kept).decode(encoding).strip(), "sky")


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_document_stays_one(wordkiln, tmp_path, model, indent):
    items = [{"text": line, "topic": topic} for topic, line in ROWS]
    (tmp_path / "a.json").write_text(json.dumps({"a": 1, "data": items, "z": [2]}, indent=indent))
    wordkiln("filter", model, "a.json", "-o", "out", "--keep", "sky", "--annotate", "q")
    result = json.loads((tmp_path / "out/a.json").read_text())
    assert all(item.pop("q")["sky"] > 0.5 for item in result["data"])
    assert result == {"a": 1, "data": [item for item in items if item["topic"] == "sky"], "z": [2]}


def test_scores_go_inside_a_nested_object(wordkiln, model):
    metas = [{"meta": {"in": {"x": "}"}, "y": 1}}, {"meta": {"in": {}}}, {"meta": {}}, {}]
    lines = "".join(json.dumps({**meta, "text": "moon"}) + "\n" for meta in metas)
    command = ("filter", model, "-", "-o", "-", "--text-field", "text", "--annotate", "a.b")
    records = wordkiln.json(*command, "--annotate-in", "meta.in", stdin=lines)
    assert [list(record["meta"]["in"].pop("a.b")) for record in records] == [["sky"]] * 4
    assert records[0] == {**metas[0], "text": "moon"}
    assert list(wordkiln.json(*command, stdin=lines)[3]) == ["text", "a.b"]
    assert "not an object" in wordkiln.error(*command, "--annotate-in", "text", stdin=lines)


def test_several_files_go_to_standard_output_in_order(wordkiln, tmp_path, model):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"oak\nmoon"))
    (tmp_path / "b.txt").write_text("star\n\nelm\n")
    result = wordkiln("filter", model, "a.txt.gz", "b.txt", "-o", "-", "--drop", "trees:0.4")
    assert result.stdout == "moon\nstar\n\n"
    assert "passed with an empty text: 1" in result.stderr
    assert not (tmp_path / "-").exists()


def test_a_document_is_in_one_folder_only_and_is_not_judged_again(wordkiln, tmp_path, model):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/sky").write_text("star moon\ncomet planet\n")
    (tmp_path / "docs/food").write_text("bread cheese\nsoup onion\n")
    run = ("filter", model, "docs", "-o", "kept", "--rejects", "rest", "--label-from", "folder")
    for wanted, other in (("sky", "food"), ("food", "sky")):
        wordkiln(*run, "--keep", wanted)
        assert (os.listdir(tmp_path / "kept"), os.listdir(tmp_path / "rest")) == ([wanted], [other])
    assert "skipped 2 finished" in wordkiln(*run, "--keep", "food", "--resume").stderr
    (tmp_path / "rest/sky").unlink()
    assert "skipped 1 finished" in wordkiln(*run, "--keep", "food", "--resume").stderr
    assert os.listdir(tmp_path / "rest") == ["sky"]


def test_a_newcomers_slips_are_named(wordkiln, tmp_path, model):
    (tmp_path / "a.jsonl").write_bytes(SHARD)
    run = ("filter", model, "a.jsonl", "-o", "out.jsonl", "--keep")
    assert "once for each label" in wordkiln.error(*run, "sky,food", status=2)
    assert "go to out.jsonl/a.jsonl" in wordkiln(*run, "sky").stderr
    assert "standard input" in wordkiln.error("predict", model, "a star and the moon")


def test_output_waits_for_a_pipe_that_does_not_block(wordkiln, tmp_path, model):
    (tmp_path / "a.jsonl").write_bytes(SHARD * 20)
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with wordkiln.start("filter", model, "a.jsonl", "-o", "-", "--drop", "sky",
                        stdout=writer) as process, open(reader, "rb") as output:
        os.close(writer)
        assert output.read() == records_of("trees", "ships", "music", "food") * 20
        assert process.wait(TIMEOUT) == 0
