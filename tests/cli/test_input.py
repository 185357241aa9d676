"""Files as people save them, through the real program."""

import bz2
import csv
import gzip
import io
import json
import lzma
import subprocess
import tarfile
from pathlib import Path

import pytest

from support import is_sanitized, memory_limit, topic_lines, word_vectors

ROWS = [(topic, line + " café") for topic, line in topic_lines(200)]
TEXT = "".join(line + "\n" for _, line in ROWS)
PLAIN = TEXT.encode()
QUICK = ("--dim", 8, "--epochs", 3, "--threads", 1)


def zstd(data, *flags):
    return subprocess.run(["zstd", *flags], input=data, capture_output=True, check=True).stdout


def table(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def vectors(wordkiln, *arguments, **options):
    wordkiln("train", "-o", "m.wk", *QUICK, *arguments, **options)
    wordkiln("export", "m.wk", "m.txt", "--format", "glove")
    return (wordkiln.folder / "m.txt").read_text()


def words(wordkiln, text, *arguments):
    lines = vectors(wordkiln, "-i", "-", "--min-count", 1, *arguments, stdin=text).splitlines()
    return {line.split()[0] for line in lines}


def test_input_format_overrides_what_a_file_looks_like(wordkiln):
    rows = "topic,text\n" + "trees,oak elm\n" * 9
    assert words(wordkiln, rows, "--input-format", "csv") == {"oak", "elm"}
    assert words(wordkiln, rows, "--input-format", "text") == {"topic,text", "trees,oak", "elm"}


def test_a_corpus_too_large_for_memory_goes_to_temp_dir(wordkiln, tmp_path):
    (tmp_path / "large.gz").write_bytes(gzip.compress(b"a b c d\n" * 100_000) * 80)
    (tmp_path / "spill").mkdir()
    with wordkiln.start("train", "-i", "large.gz", "-o", "m.wk", "--temp-dir", "spill",
                        "--epochs", 1000, "--subsample", 0) as process:
        said = next(line for line in process.stderr if not line.startswith("reading"))
        assert "read 32000000 words" in said
        mapped = Path(f"/proc/{process.pid}/maps").read_text()
        process.kill()
    assert str(tmp_path / "spill") in mapped
    assert not list((tmp_path / "spill").iterdir())


@pytest.mark.parametrize("data, options", [
    pytest.param(b"\xef\xbb\xbf" + PLAIN.replace(b"\n", b"\r\n"), (), id="windows"),
    pytest.param(PLAIN.replace(b"\n", b"\r")[:-1], (), id="bare CR"),
    pytest.param(PLAIN.replace(b"\n", b"  \n\n"), (), id="blanks"),
    pytest.param(TEXT.encode("cp1252"), ("--encoding", "windows-1252"), id="cp1252"),
    pytest.param(TEXT.encode("utf-16"), ("--encoding", "utf-16"), id="utf-16"),
    pytest.param(gzip.compress(PLAIN[:999]) + gzip.compress(PLAIN[999:]), (), id="gzip members"),
    pytest.param(lzma.compress(PLAIN), (), id="xz"),
    pytest.param(bz2.compress(PLAIN), (), id="bzip2"),
    pytest.param(zstd(PLAIN), (), id="zstd"),
    pytest.param(zstd(PLAIN, "--long=31"), (), id="zstd --long"),
    pytest.param(b"\x5e*M\x18\2\0\0\0ab".join([b"", zstd(PLAIN[:9]), zstd(PLAIN[9:]), b""]), (),
                 id="skippable frames"),
    *[pytest.param(pack(PLAIN) + bytes(200_000), (), id="padded")
      for pack in (gzip.compress, zstd, bz2.compress, lzma.compress)],
    pytest.param(json.dumps([line for _, line in ROWS], indent=1).encode(),
                 ("--input-format", "json"), id="list of texts"),
    pytest.param(json.dumps({"rows": [{"text": line} for _, line in ROWS]}).encode(), (),
                 id="wrapped list"),
    pytest.param(table([("topic", "text"), *ROWS]).encode(), (), id="csv"),
    pytest.param("".join(json.dumps({"tokens": line.split()}) + "\n" for _, line in ROWS).encode(),
                 (), id="token lists"),
])
def test_a_corpus_gives_the_same_vectors_however_it_was_saved(wordkiln, tmp_path, data, options):
    (tmp_path / "saved").write_bytes(data)
    expected = vectors(wordkiln, "-i", "-", stdin=PLAIN)
    assert vectors(wordkiln, "-i", "saved", *options) == expected
    assert vectors(wordkiln, "-i", "-", *options, stdin=data) == expected


def test_a_folder_and_several_files_are_one_corpus(wordkiln, tmp_path):
    (tmp_path / "parts").mkdir()
    cut = PLAIN.index(b"\n", 5000)
    (tmp_path / "parts/a").write_bytes(PLAIN[:cut])
    (tmp_path / "parts/b").write_bytes(gzip.compress(PLAIN[cut:]))
    for name in ("_SUCCESS", "_committed_12", ".a.crc", "b.sha256", "MD5SUMS"):
        (tmp_path / "parts" / name).write_text("not data " * 9)
    expected = vectors(wordkiln, "-i", "-", stdin=PLAIN)
    assert vectors(wordkiln, "-i", "parts") == expected
    assert vectors(wordkiln, "-i", "parts/a", "parts/b") == expected


@pytest.mark.parametrize("data, message", [
    pytest.param(b"ok\ncaf\xe9 ok\n", "in:2: this is not UTF-8", id="latin-1"),
    pytest.param(TEXT.encode("utf-16"), "--encoding UTF-16", id="utf-16"),
    pytest.param(gzip.compress(PLAIN)[:-3], "truncated", id="gzip"),
    pytest.param(gzip.compress(PLAIN, 0).replace(b"oak", b"yak"), "damaged", id="gzip CRC"),
    pytest.param(zstd(PLAIN)[:-30], "truncated", id="zstd"),
    pytest.param(bz2.compress(PLAIN) + bytes(200_000) + b"x", "damaged", id="more than padding"),
    pytest.param(b"%PDF-1.7\n", "not text", id="pdf"),
    pytest.param(b"PK\x03\x04\x14\x00", "not text but a workbook", id="workbook"),
    pytest.param(b"PAR1\x15\x04", "cannot be read as Parquet", id="parquet"),
    pytest.param(gzip.compress(tarfile.TarInfo("corpus.txt").tobuf()), "tar archive", id="tar"),
    pytest.param(b"", "empty", id="empty"),
    pytest.param(b"oak elm\n", "read 2 words", id="rare"),
    pytest.param(b"x" * (3 << 20), "limit of 1 MiB", id="token"),
])
def test_a_bad_corpus_is_refused_and_nothing_is_written(wordkiln, tmp_path, data, message):
    (tmp_path / "in").write_bytes(data)
    assert message in wordkiln.error("train", "-i", "in", "-o", "m.wk")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_a_tree_file_is_not_overwritten_by_the_model(wordkiln, tmp_path):
    (tmp_path / "tree").write_text("oak 0\nelm 1\n")
    assert "also an input" in wordkiln.error("train", "-i", "-", "-o", "tree", "--loss", "hsigmoid",
                                             "--tree", "tree", stdin="oak elm\n" * 5, status=2)


def test_a_model_is_not_a_corpus(wordkiln, embedding):
    wordkiln("export", embedding, "m.bin", "--format", "word2vec")
    for model in embedding, "m.bin":
        assert "not text" in wordkiln.error("train", "-i", model, "-o", "m.wk")


def test_an_endless_record_is_refused_by_name_under_a_memory_limit(wordkiln, tmp_path):
    (tmp_path / "in.jsonl").write_bytes(zstd(b'{"text": "') + zstd(b"a " * (5 << 20)) * 1000)
    message = wordkiln.error("train", "-i", "in.jsonl", "-o", "m.wk", "--threads", 1,
                             preexec_fn=None if is_sanitized() else memory_limit(500))
    assert "in.jsonl:1: the record is longer than the limit of 128 MiB" in message


@pytest.mark.parametrize("piece, pieces", [
    pytest.param(b"%s %s " % (b"a" * 49, b"b" * 49) * 10_000, 100, id="a line of 100 MB"),
    pytest.param(b"a b c\n" * 10_000, 100, id="a million short lines"),
])
def test_the_end_of_a_large_corpus_is_trained(wordkiln, tmp_path, piece, pieces):
    (tmp_path / "in").write_bytes(zstd(piece) * pieces + zstd(b"oak elm " * 5))
    (tmp_path / "start").write_text("oak 1 0\nelm 0 1\n")
    wordkiln("train", "-i", "in", "-o", "m.wk", "--init", "start", "--epochs", 1)
    assert wordkiln.json("info", "m.wk", "--json")[0]["tokens"] == pieces * len(piece.split()) + 10
    assert word_vectors(wordkiln, "m.wk")["elm"][0] != 0


@pytest.mark.parametrize("model", ["skipgram", "lm"])
def test_init_may_be_a_pipe_and_gives_the_dimension(wordkiln, embedding, corpus, model):
    arguments = ("train", "-i", corpus, "-o", "m.wk", "--model", model, "--epochs", 1, "--init")
    wordkiln(*arguments, "-", stdin=embedding.read_bytes())
    assert wordkiln.json("info", "m.wk", "--json")[0]["dim"] == 24
    assert "\ndim: 24\n" in wordkiln(*arguments, embedding, "--dry-run").stdout


def test_skipped_records_are_reported(wordkiln):
    result = wordkiln("train", "-i", "-", "-o", "m.wk", *QUICK, "--bad-records", "skip",
                      stdin=PLAIN + b"caf\xe9\n")
    assert "skipped 1 bad record, the first on line 201" in result.stderr


def test_what_counts_as_a_word(wordkiln):
    assert words(wordkiln, "oak __label__x elm") == {"oak", "__label__x", "elm"}
    assert words(wordkiln, "10\u00a0kg 5\u2009m") == {"10", "kg", "5", "m"}
    assert words(wordkiln, "Good 我爱你。", "--tokenizer", "words") == {"good", *"我爱你。"}
    assert wordkiln("similarity", "m.wk", "GOOD", "good").stdout.startswith("1")


def test_phrases_are_stored_and_applied_to_queries(wordkiln):
    text = TEXT.replace("café", "x").replace("harbour", "New York")
    found = words(wordkiln, text, "--phrases", "--tokenizer", "words")
    assert {word for word in found if "_" in word} == {"new_york"}
    assert "york" not in found
    assert wordkiln("similarity", "m.wk", "New York", "new_york").stdout.startswith("1")
    apart, joined = wordkiln("vectors", "m.wk", "--sentences",
                             stdin="oak new york\noak new_york\n").stdout.splitlines()
    assert apart == joined


def test_labelled_data_gives_the_same_classifier_in_every_format(wordkiln, tmp_path):
    def predictions(name, text):
        (tmp_path / name).write_bytes(text.encode())
        wordkiln("train", "--model", "classifier", "-i", name, "-o", "m.wk", "--threads", 1,
                 "--head", "linear", "--epochs", 2)
        return wordkiln("predict", "m.wk", "-k", 2, stdin="oak sail\nmoon\n").stdout

    expected = predictions("a.txt", "".join(f"__label__{topic} {line}\n" for topic, line in ROWS))
    assert expected.splitlines()[1].split()[0] == "sky"
    indexed = [(i, line.replace(" ", "\n", 1), topic, "") for i, (topic, line) in enumerate(ROWS)]
    for name, text in {
        "excel.csv": "\ufeffExport\r\n;\r\n" + table([("", "Text ", "Label", ""), *indexed],
                                                     delimiter=";"),
        "bare.tsv": table(ROWS, delimiter="\t"),
        "a.jsonl": "".join(json.dumps({"label": [t], "text": line}) + "\n" for t, line in ROWS),
    }.items():
        assert predictions(name, text) == expected, name


def test_an_empty_list_of_label_columns_is_not_the_unnamed_column(wordkiln, tmp_path):
    (tmp_path / "a.csv").write_text(",text,a,b\n0,oak elm,1,0\n1,sun moon,0,1\n")
    assert "label" in wordkiln.error("train", "--model", "classifier", "-i", "a.csv", "-o", "m.wk",
                                     "--label-columns", "")


def test_a_table_with_strange_names_is_not_offered_the_cures_for_plain_text(wordkiln, tmp_path):
    (tmp_path / "a.csv").write_text("a,b,c\nfoo bar,x,1\nbaz q,y,2\n")
    error = wordkiln.error("train", "--model", "classifier", "-i", "a.csv", "-o", "m.wk")
    assert "--label-field" in error and "--label-from" not in error
