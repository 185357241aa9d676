"""A tiny file of each kind, from the release that brought it or its format.

Every later release must open them.
"""

import json

import pytest

from support import ROOT, TIMEOUT, wait_until, write_topic_corpus

FOLDER = ROOT / "tests" / "data" / "format-1"
# For each file: a command, its input, and what it printed when the file was written.
CASES = {f"{listing.parent.name}/{name}": case
         for listing in sorted(FOLDER.parent.glob("*/expected.json"))
         for name, case in json.loads(listing.read_text()).items()}


def values_of(words):
    return [word if word[0].isalpha() else float(word) for word in words]


@pytest.mark.parametrize("name", CASES)
def test_an_old_file_gives_the_results_that_it_gave(wordkiln, name):
    command, stdin, expected = CASES[name]
    printed = wordkiln(*command.split(), FOLDER.parent / name, stdin=stdin).stdout.split()
    assert values_of(printed) == pytest.approx(values_of(expected), abs=1e-4)


def test_an_old_checkpoint_resumes(wordkiln, tmp_path):
    released = (FOLDER / "decaying.wk.ckpt").read_bytes()
    checkpoint = tmp_path / "m.wk.ckpt"
    checkpoint.write_bytes(released)
    [old] = wordkiln.json("info", "m.wk.ckpt", "--json")
    (tmp_path / "run.yaml").write_text(wordkiln("info", "m.wk.ckpt", "--config").stdout)
    corpus = write_topic_corpus(tmp_path / "topics.txt", lines=300)
    with wordkiln.start("train", "run.yaml", "-i", corpus, "-o", "m.wk", "--resume",
                        "--checkpoint-every", "1epoch") as process:
        assert any("resuming" in line for line in process.stderr)
        wait_until(lambda: checkpoint.read_bytes() != released, process)
        process.terminate()
        process.communicate(timeout=TIMEOUT)
    [new] = wordkiln.json("info", "m.wk.ckpt", "--json")
    assert new["progress"] > old["progress"]
    assert new["history"][:len(old["history"])] == old["history"]


def test_an_old_model_keeps_its_case_folding(wordkiln, tmp_path):
    def tells_apart(model):
        plain, dotted = wordkiln("predict", model, stdin="violin\nVİOLİN\n").stdout.splitlines()
        return plain != dotted

    (tmp_path / "t.txt").write_text("__label__music violin\n__label__sky moon\n" * 5)
    train = ("train", "--model", "classifier", "-i", "t.txt", "-o")
    wordkiln(*train, "new.wk")
    wordkiln(*train, "further.wk", "--init", FOLDER / "classifier.wk")
    assert tells_apart(FOLDER / "classifier.wk") and tells_apart("further.wk")
    assert not tells_apart("new.wk")
