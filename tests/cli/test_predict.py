"""The `predict` command: order, formats and streaming."""

import csv
import io
import json
import signal

import pytest

from support import TIMEOUT, TOPICS, Program, topic_lines

LABELS = dict(zip(TOPICS, ["trees", "=1+1", 'say "a,b"', "tab\there", "<script>"]))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("predict")
    (folder / "train.jsonl").write_text("".join(
        json.dumps({"text": line, "label": LABELS[topic]}) + "\n"
        for topic, line in topic_lines(300)))
    Program(folder)("train", "--model", "classifier", "-i", "train.jsonl", "-o", "m.wk")
    return folder / "m.wk"


def test_answers_keep_the_order_of_the_input_on_any_threads(wordkiln, model):
    topics, lines = zip(*topic_lines(3000, seed=2))
    one, five = (wordkiln.json("predict", model, "--format", "jsonl", "--threads", threads,
                               stdin="\n".join(lines)) for threads in (1, 5))
    assert one == five
    assert [answer["labels"] for answer in one] == [[LABELS[topic]] for topic in topics]


@pytest.mark.parametrize("form", ["tsv", "jsonl", "fasttext"])
def test_every_record_gets_one_line(wordkiln, model, form):
    texts = "oak <s> 9 </s> elm\n\nqqzx vvwk\r\nsail"
    for threshold in (0, 1):
        result = wordkiln("predict", model, "--format", form, "--threshold", threshold, stdin=texts)
        assert result.stdout.count("\n") == 4


def test_the_formats_agree_and_labels_stay_text(wordkiln, model, tmp_path):
    (tmp_path / "new.jsonl").write_text('{"id": 7, "text": "oak"}\n{"id": "07", "text": "harp"}\n')
    arguments = ["predict", model, "new.jsonl", "--id-field", "id", "-k", 99]
    objects = wordkiln.json(*arguments, "--format", "jsonl")
    rows = [line.split("\t") for line in wordkiln(*arguments).stdout.splitlines()]
    header, *cells = csv.reader(io.StringIO(wordkiln(*arguments, "--format", "csv").stdout))

    assert [answer["id"] for answer in objects] == [7, "07"]
    assert header[:4] == ["id", "label", "probability", "label_2"] and len(header) == 11
    assert len(objects) == len(rows) == len(cells)
    for answer, row, csv_row in zip(objects, rows, cells):
        assert sorted(answer["labels"]) == sorted(LABELS.values())
        assert answer["scores"] == sorted(answer["scores"], reverse=True)
        assert row[0] == csv_row[0] == str(answer["id"])
        assert row[1::2] == [label.replace("\t", "\\t") for label in answer["labels"]]
        assert csv_row[1::2] == [label.replace("=", "'=") for label in answer["labels"]]
        assert row[2::2] == csv_row[2::2]
        assert list(map(float, row[2::2])) == pytest.approx(answer["scores"], rel=1e-5)
    assert wordkiln("predict", model, "--format", "fasttext", stdin="oak").stdout == (
        f"__label__trees {rows[0][2]}\n")


def test_csv_rows_are_padded_to_the_header(wordkiln, model):
    printed = wordkiln("predict", model, "-k", 3, "--threshold", 0.5, "--format", "csv",
                       "--explain", stdin="oak elm ash\n\n").stdout
    assert [len(row) for row in csv.reader(io.StringIO(printed))] == [7, 7, 7]


def test_named_labels_are_scored_whatever_their_rank(wordkiln, model):
    def ask(*flags):
        answer, = wordkiln.json("predict", model, "--format", "jsonl", *flags, stdin="harp oboe")
        return dict(zip(answer["labels"], answer["scores"]))

    every = ask("-k", "all")
    named = ask("--label", "<script>", "--label", "__label__trees")
    assert list(named) == ["<script>", "trees"]
    assert named == pytest.approx({label: every[label] for label in named})
    assert "did you mean 'trees'" in wordkiln.error("predict", model, "--label", "tree", status=2)


def test_explain_names_what_decided(wordkiln, model):
    answer, = wordkiln.json("predict", model, "--explain", "--format", "jsonl", stdin="the willow")
    assert "willow" in answer["features"][0]["feature"] and answer["features"][0]["weight"] > 0


def test_another_program_can_hold_it_open(wordkiln, model):
    with wordkiln.start("predict", model, "--threads", 3) as process:
        for text, label in [("oak elm", "trees"), ("moon comet", "<script>")] * 3:
            print(text, file=process.stdin, flush=True)
            assert process.stdout.readline().split("\t")[0] == label
        process.stdin.close()
        assert process.wait(TIMEOUT) == 0


def test_it_ends_quietly_when_its_reader_goes(wordkiln, model, tmp_path):
    (tmp_path / "many.txt").write_text("oak elm\n" * 100_000)
    with wordkiln.start("predict", model, "many.txt") as process:
        assert process.stdout.readline().startswith("trees\t")
        process.stdout.close()
        assert process.wait(TIMEOUT) == -signal.SIGPIPE
        assert process.stderr.read() == ""


def test_answers_come_before_the_error_for_a_malformed_record(wordkiln, model, tmp_path):
    (tmp_path / "new.jsonl").write_text('{"text": "oak"}\n' * 700 + '{"text": \n')
    result = wordkiln("predict", model, "new.jsonl", "--threads", 3, status=1)
    assert result.stdout.count("\n") == 700 and "new.jsonl:701" in result.stderr


def test_word_vectors_predict_nothing(wordkiln, embedding):
    assert "neighbors" in wordkiln.error("predict", embedding, stdin="oak", status=2)
