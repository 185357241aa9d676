"""The command lines of fastText and word2vec."""

import re
import signal
import struct
import subprocess

import pytest

from fasttext_support import (assert_same_predictions, assert_same_vectors, fasttext, varied_lines,
                              write_labelled)
from support import BINARY, TOPICS, Program

SUPERVISED = ("-lr", 1, "-epoch", 15, "-wordNgrams", 2, "-bucket", 3000, "-dim", 16, "-thread", 1)


@pytest.fixture(scope="module")
def folder(corpus, tmp_path_factory):
    """Models that our command line trained: c.bin and v.bin."""
    path = tmp_path_factory.mktemp("drop_in")
    write_labelled(path / "train.txt", splits=3)
    test = write_labelled(path / "test.txt", lines=200, seed=9, splits=4)
    test.write_text(test.read_text() + "no label\n__label__sky0 __label__food1 moon soup\n")
    run = Program(path)
    run("fasttext", "supervised", "-input", "train.txt", "-output", "c", *SUPERVISED, "-saveOutput")
    run("fasttext", "skipgram", "-input", corpus, "-output", "v", "-dim", 16, "-bucket", 2000,
        "-t", 1, "-thread", 1)
    return path


def both(folder, *arguments, stdin=""):
    return (Program(folder)("fasttext", *arguments, stdin=stdin).stdout,
            fasttext(*arguments, stdin=stdin, cwd=folder))


def precision(wordkiln, model, test):
    return float(wordkiln("fasttext", "test", model, test).stdout.split()[3])


@pytest.mark.parametrize("arguments", [
    "test c.bin test.txt", "test c.bin test.txt 3", "test c.bin test.txt -1 0.1",
    "predict c.bin test.txt 2", "dump c.bin args",
    "dump v.bin args", "dump c.bin dict", "dump c.bin output", "print-ngrams v.bin oak",
    "print-ngrams v.bin naïve"])
def test_output_is_fasttexts(folder, arguments):
    ours, theirs = both(folder, *arguments.split())
    assert ours == theirs and ours


def test_scores_by_label_have_fasttexts_precision_and_a_true_f1(folder):
    # fastText 0.9.2 loses each label's recall here, and so prints an F1 of up to 2.
    ours, theirs = ([line.split() for line in text.splitlines()]
                    for text in both(folder, "test-label", "c.bin", "test.txt", 2, 0.3))
    assert len(ours) > 3 and ours[-3:] == theirs[-3:]
    assert [(row[5], row[9]) for row in ours[:-3]] == [(row[5], row[9]) for row in theirs[:-3]]
    for f1, precision, recall in (map(float, row[2::3]) for row in ours[:-3]):
        assert f1 == pytest.approx(2 * precision * recall / (precision + recall), abs=1e-5)


@pytest.mark.parametrize("ending", ["oak", "oak </s> sail\n", "oak </s>\n", "oak </s>", "a\rb\0c\n",
                                    " "])
def test_lines_end_as_in_fasttext(folder, ending):
    assert_same_predictions(*both(folder, "predict-prob", "c.bin", "-", 2,
                                  stdin=varied_lines(20) + ending))


def test_vectors_are_fasttexts(folder):
    _, *lines = (folder / "v.vec").read_text().splitlines()
    words = " ".join(line.split()[0] for line in lines)
    assert "</s>" in words.split()
    assert_same_vectors("\n".join(lines), fasttext("print-word-vectors", folder / "v.bin",
                                                   stdin=words))
    assert_same_vectors(*both(folder, "print-word-vectors", "v.bin", stdin="oaks  elm\nzz"))
    for model in ("c.bin", "v.bin"):
        ours, theirs = both(folder, "print-sentence-vectors", model, stdin="oak elm\n\nsails\n")
        assert [*map(float, ours.split())] == pytest.approx([*map(float, theirs.split())], abs=1e-4)
    assert (folder / "c.output").read_text().startswith("15 16\n__label__")


def test_neighbours_and_analogies(folder):
    ours, theirs = both(folder, "nn", "v.bin", 3, stdin="oak\nviolins\n")
    assert re.sub(r"[\d.]+", "", ours) == re.sub(r"[\d.]+", "", theirs)
    assert ours.split()[2] in TOPICS["trees"]
    printed = Program(folder)("fasttext", "analogies", "v.bin", 1, stdin="sail oak\nelm\n").stdout
    prompt = re.escape("Query triplet (A - B + C)? ")
    answer = re.fullmatch(rf"Loading model v.bin\n{prompt}(\w+) [\d.]+\n{prompt}", printed)
    assert answer[1] in TOPICS["ships"]


def test_defaults_are_fasttexts(wordkiln, folder, tmp_path):
    for command, flags in (("supervised", ()), ("cbow", ("-bucket", 10))):
        arguments = (command, "-input", folder / "test.txt", "-verbose", 0, *flags, "-output")
        assert wordkiln("fasttext", *arguments, "ours").stderr.count("\n") <= 1  # "no label"
        fasttext(*arguments, tmp_path / "theirs", "-thread", 1)
        assert fasttext("dump", tmp_path / "ours.bin", "args") == fasttext(
            "dump", tmp_path / "theirs.bin", "args")


@pytest.mark.parametrize("flags", [(), ("-qnorm", "-qout", "-cutoff", 400, "-retrain", "-dsub", 3)])
def test_quantize(wordkiln, folder, flags):
    wordkiln("fasttext", "quantize", "-input", folder / "train.txt", "-output", folder / "c",
             *flags)
    assert (folder / "c.ftz").stat().st_size < (folder / "c.bin").stat().st_size / 3
    assert precision(wordkiln, folder / "c.ftz", folder / "train.txt") > 0.95
    assert_same_predictions(*both(folder, "predict-prob", "c.ftz", "test.txt", -1))


def test_another_label_prefix(wordkiln, tmp_path):
    text = write_labelled(tmp_path / "train.txt", prefix="#")
    flags = ("-input", text, "-output", "m", "-label", "#")
    wordkiln("fasttext", "supervised", *flags, *SUPERVISED)
    wordkiln("fasttext", "quantize", *flags, "-cutoff", 300, "-retrain")
    for model in ("m.bin", "m.ftz"):
        assert wordkiln("fasttext", "predict", model, "-", stdin="oak elm\n").stdout == "#trees0\n"
        assert precision(wordkiln, model, text) > 0.95


def test_pretrained_vectors_join_the_vocabulary(wordkiln, folder, tmp_path):
    (tmp_path / "start.vec").write_text("1 2\nquartz 0.5 -2\n")
    train = ("fasttext", "supervised", "-input", folder / "train.txt", "-output", "m",
             "-pretrainedVectors", "start.vec")
    assert "2 values" in wordkiln.error(*train)
    wordkiln(*train, "-dim", 2)
    assert "\nquartz 0.5 -2 \n" in (tmp_path / "m.vec").read_text()


def test_autotune_meets_a_size(wordkiln, folder, tmp_path):
    wordkiln("fasttext", "supervised", "-input", folder / "train.txt", "-output", "m",
             "-autotune-validation", folder / "test.txt", "-autotune-duration", 3, "-dim", 16,
             "-autotune-modelsize", "40K", "-bucket", 3000, "-maxn", 0, "-epoch", 15, "-lr", 1)
    assert (tmp_path / "m.ftz").stat().st_size <= 40_000
    assert precision(wordkiln, "m.ftz", folder / "train.txt") > 0.9


@pytest.mark.parametrize("arguments, named", [
    ("fasttext skipgram -input a -output b -epochs 3", "'-epoch'"),
    ("fasttext skipgram -input a -output b -loss softmax", "-loss softmax"),
    ("fasttext skipgram -input a -output b -dim x", "-dim"),
    ("fasttext skipgram -input a -output", "-output"),
    ("fasttext supervised -output b", "-input"),
    ("fasttext predict m.bin", "MODEL FILE"),
    ("fasttext predicts", "'predict'"),
    ("word2vec -train a -output b -hs 1", "-negative 0"),
    ("word2vec -train a -output b -read-vocab c", "-read-vocab"),
    ("word2vec -train a -output b -sise 3", "'-size'")])
def test_refusals_name_the_flag(wordkiln, arguments, named):
    assert named in wordkiln.error(*arguments.split(), status=2)


def test_a_link_named_fasttext_is_that_command(folder, tmp_path):
    (tmp_path / "fasttext").symlink_to(BINARY)
    printed = subprocess.check_output([tmp_path / "fasttext", "test", "c.bin", "test.txt"],
                                      cwd=folder, text=True)
    assert printed == fasttext("test", "c.bin", "test.txt", cwd=folder)


def test_word2vec_files(wordkiln, corpus, tmp_path):
    (tmp_path / "word2vec").symlink_to(BINARY)
    flags = ["-train", corpus, "-size", "8", "-threads", "1", "-sample", "0", "-debug", "0"]
    subprocess.run([tmp_path / "word2vec", *flags, "-output", "v.txt", "-save-vocab", "vocab.txt"],
                   cwd=tmp_path, check=True)
    wordkiln("word2vec", *flags, "-output", "v.bin", "-binary", 1)
    header, first, *_ = (tmp_path / "v.txt").read_text().split("\n")
    assert header == "56 8" and re.fullmatch(r"</s> (-?\d\.\d{6} ){8}", first)
    assert (tmp_path / "vocab.txt").read_text().startswith("</s> 3000\n")
    binary = (tmp_path / "v.bin").read_bytes()
    assert binary.startswith(b"56 8\n</s> ") and binary[42:43] == b"\n"
    assert struct.unpack_from("<8f", binary, 10) == pytest.approx(
        [*map(float, first.split()[1:])], abs=1e-6)


def test_word2vec_classes(wordkiln, corpus, tmp_path):
    wordkiln("word2vec", "-train", corpus, "-output", "classes.txt", "-classes", 12, "-size", 16,
             "-cbow", 0, "-hs", 1, "-negative", 0, "-sample", 0, "-threads", 1)
    classes = dict(map(str.split, (tmp_path / "classes.txt").read_text().splitlines()))
    assert len(classes) == 56
    assert not ({classes[word] for word in TOPICS["trees"]}
                & {classes[word] for word in TOPICS["ships"]})


def test_bytes_that_are_not_utf8_stay_as_they_are(wordkiln, tmp_path):
    (tmp_path / "latin1.txt").write_bytes(b"caf\xe9 10\xc2\xa0kg ok\n" * 20)
    wordkiln("word2vec", "-train", "latin1.txt", "-output", "v.txt", "-size", 2)
    words = {line.split(b" ")[0] for line in (tmp_path / "v.txt").read_bytes().splitlines()[1:]}
    assert words == {b"</s>", b"caf\xe9", b"10\xc2\xa0kg", b"ok"}


def test_one_vs_all_survives_its_first_steps_among_many_labels(wordkiln, tmp_path):
    (tmp_path / "many.txt").write_text("".join(
        f"__label__{n % 800} how do i w{n % 800} x{n % 7}\n" for n in range(8000)))
    wordkiln("fasttext", "supervised", "-input", "many.txt", "-output", "m", "-loss", "one-vs-all",
             "-lr", 1, "-dim", 50, "-thread", 1)
    assert precision(wordkiln, "m.bin", "many.txt") > 0.99


@pytest.mark.parametrize("flag", ["-epoch 0", "-wordNgrams 0", "-ws 0", "-seed -1"])
def test_flags_at_their_edges_are_taken_as_fasttext_takes_them(wordkiln, folder, tmp_path, flag):
    flags = ("supervised", "-input", folder / "train.txt", "-dim", 8, "-thread", 1, *flag.split())
    fasttext(*flags, "-output", "theirs", cwd=tmp_path)
    wordkiln("fasttext", *flags, "-output", "ours")
    expected = fasttext("dump", "theirs.bin", "args", cwd=tmp_path)
    assert both(tmp_path, "dump", "ours.bin", "args") == (expected, expected)
    if flag == "-epoch 0":
        ours, theirs = (fasttext("predict-prob", f"{name}.bin", "-", stdin="oak\n", cwd=tmp_path)
                        for name in ("ours", "theirs"))
        assert ours.split()[1] == theirs.split()[1]
    else:
        assert precision(wordkiln, "ours.bin", folder / "train.txt") > 0.9


@pytest.mark.parametrize("again", [(), ("-minCountLabel", 100_000)])
def test_retraining_keeps_the_models_labels(wordkiln, folder, tmp_path, again):
    (tmp_path / "t.txt").write_text((folder / "train.txt").read_text() + "__label__rare oak\n")
    flags = ("-input", "t.txt", "-output", "m", "-thread", 1)
    wordkiln("fasttext", "supervised", *flags, "-minCountLabel", 5, "-dim", 8, "-wordNgrams", 2,
             "-bucket", 2000)
    wordkiln("fasttext", "quantize", *flags, "-retrain", "-cutoff", 300, *again)
    assert "rare" not in wordkiln("fasttext", "dump", "m.ftz", "dict").stdout
    assert precision(wordkiln, "m.ftz", "t.txt") > 0.9


def test_labels_that_are_not_utf8_print_as_they_are(wordkiln, tmp_path):
    (tmp_path / "t.txt").write_bytes(b"__label__caf\xe9 th\xe9\n__label__a\\b oak\n" * 20)
    wordkiln("fasttext", "supervised", "-input", "t.txt", "-output", "m", "-dim", 4)
    for arguments in (["predict", "m.bin", "t.txt"], ["dump", "m.bin", "dict"]):
        printed = subprocess.check_output([BINARY, "fasttext", *arguments], cwd=tmp_path)
        assert b"__label__caf\xe9" in printed and b"__label__a\\b" in printed


@pytest.mark.parametrize("text, command, advice", [
    ("oak elm\n", "fasttext skipgram -input t -output m", "-minCount"),
    ("oak elm\n", "word2vec -train t -output m", "-min-count"),
    ("#a oak\n#b elm\n", "fasttext supervised -input t -output m", "prefix with -label"),
    ("__label__a oak\n__label__b elm\n",
     "fasttext supervised -input t -output m -pretrainedVectors p.vec", "pass -dim 2"),
    ("x" * (2 << 20), "word2vec -train t -output m", "split it"),
    ("__label__a oak\n__label__b elm\n__label__a,b ash\n",
     "fasttext supervised -input t -output m -verbose 0", "several labels, but is one")],
    ids=range(6))
def test_advice_names_only_flags_that_the_drop_in_has(wordkiln, tmp_path, text, command, advice):
    (tmp_path / "t").write_text(text)
    (tmp_path / "p.vec").write_text("1 2\noak 1 0\n")
    messages = wordkiln(*command.split(), status=None).stderr
    assert advice in messages and not re.search(r"--|\\x1E|_separator|_records", messages)


def test_a_stopped_autotune_still_saves_at_its_size(wordkiln, folder, tmp_path):
    with wordkiln.start("fasttext", "supervised", "-input", folder / "train.txt", "-output", "m",
                        "-autotune-validation", folder / "test.txt", "-autotune-duration", 3600,
                        "-autotune-modelsize", "400K", "-wordNgrams", 3, "-dim", 200) as process:
        next(line for line in process.stderr if re.match(r"trial 1: .*s; ", line))
        process.send_signal(signal.SIGINT)
        process.stderr.read()
    assert (tmp_path / "m.ftz").stat().st_size <= 400_000
