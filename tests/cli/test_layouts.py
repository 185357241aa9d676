"""Labels as people store them, through the real program."""

import json
import re
import shlex

import pytest

from support import ROOT

LABELS = ["account", "billing", "shipping"]
SAMPLES = ROOT / "data" / "layouts"
QUICK = ("--model", "classifier", "-o", "m.wk", "--threads", 1, "--head", "linear", "--epochs", 3)


def documented_layouts():
    """The sample and the reading options of each command on the page."""
    page = (ROOT / "docs" / "input.md").read_text().replace("\\\n", "")
    return {name: shlex.split(options)
            for name, options
            in re.findall(r"^wordkiln train .* data/layouts/(\S+)(.*)", page, re.M)}


LAYOUTS = documented_layouts()


def labels_of(wordkiln):
    answer, = wordkiln.json("predict", "m.wk", "-k", "all", "--format", "jsonl", stdin="x\n")
    return sorted(answer["labels"])


def advised_options(message):
    return shlex.split(message.strip().rsplit("pass ", 1)[1].split(" (")[0])


def test_the_page_shows_every_sample():
    assert set(LAYOUTS) == {path.name for path in SAMPLES.iterdir()}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_command_reads_a_layout_in_the_same_way(wordkiln, tmp_path, name):
    sample = (SAMPLES / name, *LAYOUTS[name])
    assert "warning" not in wordkiln("train", *QUICK, "-i", *sample).stderr
    assert labels_of(wordkiln) == LABELS

    single = name in ("first-word.txt", "folders", "files", "table.csv", "no-header.tsv",
                      "single-quotes.csv")
    clean = SAMPLES / ("table.csv" if single else "prefixed.txt")
    answers = wordkiln("predict", "m.wk", "-k", 3, *sample).stdout.splitlines()
    expected = wordkiln("predict", "m.wk", "-k", 3, clean).stdout.splitlines()
    assert sorted(answers) == sorted(expected)

    def truths(*source):
        results = wordkiln.json("eval", "m.wk", "--json", "--per-label", *source)
        return sorted((row["label"], row["support"]) for result in results
                      for row in result["labels"] if row["support"])

    if not sample[0].is_dir():
        assert truths(*sample) == truths(clean)

    wordkiln("filter", "m.wk", "-o", "out", "--keep", "billing:0", *sample)
    for path in sample[0].rglob("*.txt") if sample[0].is_dir() else sample[:1]:
        copy = tmp_path / "out" / (path.relative_to(sample[0]) if sample[0].is_dir() else name)
        assert copy.read_bytes() == path.read_bytes()


def rows_with(*cells):
    return "text\tlabel\n" + "".join(
        f"word{n} {n % 3}\t{cell}\n" for n, cell in enumerate(cells * 2))


@pytest.mark.parametrize("text, labels", [
    *[(rows_with("account", f"account{mark}billing", "shipping", f"billing{mark}shipping",
                 "billing"),
       LABELS) for mark in (",", ", ", "#", "|", ";", " ", "/", "__label__")],
    (rows_with("['account']", "['billing', 'shipping']"), LABELS),
    (rows_with('["account"]', '["billing","shipping"]'), LABELS),
    (rows_with("[3]", "[14  2]"), ["14", "2", "3"]),
    (rows_with("[0, 0, 1]", "[1, 1, 0]"), ["0", "1", "2"]),
    (rows_with("'account'", "'billing'", "'shipping'"), LABELS),
    ("__label__account a\n__label__billing__label__shipping b\n", LABELS),
    ("__label__account a\n__label__billing b\n__label__billing,account c\n", LABELS[:2]),
    ("".join(json.dumps({"text": "a b", "labels": flags}) + "\n" for flags in ([0, 1], [1, 0])),
     ["0", "1"]),
    ("text,label\n'late, again',shipping\nfee,billing\nlogin,account\n", LABELS),
    ('text,label\n"a \\"late\\" one",shipping\nfee,billing\nlogin,account\n', LABELS),
])
def test_a_misread_file_draws_advice_that_works(wordkiln, tmp_path, text, labels):
    (tmp_path / "data").write_text(text)
    said = wordkiln("train", *QUICK, "-i", "data", status=None).stderr
    advice, = re.findall("(?:warning|error): .*pass .*", said)
    assert "warning" not in wordkiln("train", *QUICK, "-i", "data", *advised_options(advice)).stderr
    assert labels_of(wordkiln) == labels


@pytest.mark.parametrize("labels", [
    ("very good", "good", "bad", "very bad", "neutral"),
    ("garden tools", "a,b", "007"),
    ("news/sport", "news/politics", "news", "[removed]"),
    ("0", "1"),
    ("0,5", "1,5", "2"),
])
def test_ordinary_labels_draw_no_warning(wordkiln, labels):
    assert "warning" not in wordkiln("train", *QUICK, "-i", "-", stdin=rows_with(*labels)).stderr


def test_ids_taken_for_labels_draw_a_warning(wordkiln):
    rows = "text,label\n" + "".join(f"a b,id{n}\n" for n in range(30))
    assert "occurs only once" in wordkiln("train", *QUICK, "-i", "-", stdin=rows).stderr


@pytest.mark.parametrize("name", ["first-word.txt", "folders", "files", "columns.csv"])
def test_the_error_for_unknown_labels_names_the_option(wordkiln, name):
    option = " ".join(LAYOUTS[name][:1 if name == "columns.csv" else 2])
    assert option in wordkiln.error("train", *QUICK, "-i", SAMPLES / name)


def test_two_places_for_the_labels_are_refused(wordkiln):
    train = ("train", *QUICK, "-i", SAMPLES / "columns.csv", "--label-field", "billing")
    assert "only once" in wordkiln.error(*train, "--label-field", "account", status=2)
    assert "--label-columns" in wordkiln.error(*train, "--label-columns", "account", status=2)
    assert "--label-from" in wordkiln.error(*train, "--label-from", "file", status=2)


def test_only_the_classes_folders_are_data(wordkiln, tmp_path):
    for name in ("README", "a/1", "a/_SUCCESS", "b/1", "b/1.md5", "b/empty", "__MACOSX/1"):
        (tmp_path / "docs" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "docs" / name).write_text("" if name == "b/empty" else f"{name}, one\n\ntwo\n")
    said = wordkiln("train", *QUICK, "-i", "docs", "--label-from", "folder").stderr
    assert "read 2 records" in said and "docs/README" in said
    assert labels_of(wordkiln) == ["a", "b"]


@pytest.mark.parametrize("text, options", [
    ("Text,Spam ,HAM\nbuy now,1,0\nhello,0,1\n", ("--label-columns", "spam,ham")),
    ('{"text": "buy", "Spam": 1, "HAM": 0}\n{"text": "hi", "Spam": 0, "HAM": 1}\n',
     ("--label-columns", "spam,ham")),
    ("spam\u00a0buy now\n  ham\thello\n", ("--label-from", "first_word"))])
def test_a_respelled_file_gives_the_same_labels(wordkiln, text, options):
    wordkiln("train", *QUICK, "-i", "-", *options, stdin=text)
    assert labels_of(wordkiln) == ["ham", "spam"]
