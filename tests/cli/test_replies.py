"""`predict` held open by another program."""

import json

import pytest

from support import Program

ODD = [b"", b" \r", b"\x1f\x8b\x08 gzip", b"\xff\xfe\0\0", b"%PDF-", b"a\rb", b"\0",
       b"caf\xe9", b"[",
       b"{", b'{"text": "a', b'"open', b'{"other": 1, "more": 2}', b'[{"text": "a"}]', b"text,id"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replies")
    Program(folder)("train", "--model", "classifier", "-i", "-", "-o", "m.wk", "--epochs", 5,
                    stdin="__label__trees oak elm\n__label__sky moon star\n" * 9)
    return folder / "m.wk"


def converse(wordkiln, model, options, requests, header=b""):
    """Sends each request only once the last has its answer."""
    with wordkiln.start("predict", model, "--bad-records", "reply", *options,
                        text=False) as process:
        process.stdin.write(header)
        answers = []
        for request in requests:
            process.stdin.write(request + b"\n")
            process.stdin.flush()
            answers.append(process.stdout.readline().decode())
        assert process.communicate() == (b"", b"")
    assert process.returncode == 0
    return answers


@pytest.mark.parametrize("first", ODD, ids=repr)
def test_any_first_request_gets_an_error_and_the_next_its_answer(wordkiln, model, first):
    options = ("--text-field", "body", "--format", "jsonl")
    bad, good = map(json.loads, converse(wordkiln, model, options, [first, b'{"body": "moon"}']))
    assert list(bad) == ["error"]
    assert good["labels"] == ["sky"]


@pytest.mark.parametrize("options, header, good", [
    ((), b"", b"moon"),
    (("--input-format", "jsonl"), b"", b'{"text":\r"moon"}\r'),
    (("--text-field", "text"), b"text,id\r\n", b'"moon\rstar",1\r'),
])
def test_each_request_gets_one_line(wordkiln, model, options, header, good):
    requests = [line for bad in ODD for line in (bad, good)]
    answers = converse(wordkiln, model, options, requests, header)
    assert all(answer.startswith("sky\t") for answer in answers[1::2])
    assert answers[2 * ODD.index(b"caf\xe9")] == "\n"


def test_other_commands_cannot_reply(wordkiln, model):
    reply = ("--bad-records", "reply")
    for command in (("train", "-i", "-", "-o", "m.wk"), ("vectors", model), ("eval", model, "-")):
        assert "only predict" in wordkiln.error(*command, *reply, stdin="oak\n", status=2)


def test_two_ids_never_print_alike(wordkiln, model):
    lines = "".join(json.dumps({"id": id, "text": "x"}) + "\n" for id in ("C:\\new", "C:\new"))
    rows = wordkiln("predict", model, "--id-field", "id", stdin=lines).stdout.splitlines()
    assert [row.split("\t")[0] for row in rows] == [r"C:\\new", r"C:\new"]
    table = wordkiln("predict", model, "--id-field", "id", "--format", "csv", stdin=lines).stdout
    assert table.splitlines()[1].startswith("C:\\new,")
