"""Next-word models, their trees and their perplexity."""

import json
import math
import random

import pytest

from support import TOPICS, Program

LOSSES = ["sampled_softmax", "hsigmoid", "softmax"]
SMALL = ["--model", "lm", "--dim", 24, "--hidden", 48, "--threads", 1]
WORDS = [word for words in TOPICS.values() for word in words]


def sentences(count, seed):
    """Which word ends a line depends on the order of the two before it."""
    rng = random.Random(seed)
    for _ in range(count):
        noun = rng.choice(TOPICS["trees"])
        yield rng.choice([f"{noun} up down left", f"{noun} down up right"])


# A line holds one choice in 20, and five tokens with its end.
BEST_PERPLEXITY = 20 ** (1 / 5)


def write(path, lines):
    path.write_text("".join(line + "\n" for line in lines))
    return path


def noise(count, seed):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS, k=10)) for _ in range(count)]


def distributions(wordkiln, model, texts, *flags):
    answers = wordkiln.json("predict", model, "--format", "jsonl", "-k", 1000, *flags,
                            stdin="".join(text + "\n" for text in texts))
    return [dict(zip(answer["labels"], answer["scores"])) for answer in answers]


def perplexity(wordkiln, model, path):
    return wordkiln.json("eval", model, path, "--json")[0]["perplexity"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lm")
    write(folder / "train.txt", sentences(1500, seed=1))
    write(folder / "test.txt", sentences(200, seed=2))
    return folder


@pytest.fixture(scope="module", params=LOSSES)
def model(request, folder):
    Program(folder)("train", *SMALL, "-i", "train.txt", "-o", f"{request.param}.wk",
                    "--loss", request.param)
    return folder / f"{request.param}.wk"


def test_it_learns_word_order(wordkiln, model, folder):
    after = distributions(wordkiln, model, ["oak up down", "oak down up", "oak down up right"])
    assert min(after[0]["left"], after[1]["right"], after[2]["</s>"]) > 0.95
    assert perplexity(wordkiln, model, folder / "test.txt") == pytest.approx(BEST_PERPLEXITY, 0.03)


def test_predict_is_normalised_and_agrees_with_eval(wordkiln, model, tmp_path):
    words = ("elm qqzx up </s> " + "oak left " * 25).split()
    steps = distributions(wordkiln, model, [" ".join(words[:n]) for n in range(len(words) + 1)])
    for step in steps:
        assert len(step) == 16
        assert sum(step.values()) == pytest.approx(1, abs=1e-4)
    logs = [math.log(step.get(word, step["<unk>"])) for step, word in zip(steps, words + ["</s>"])]
    [result] = wordkiln.json("eval", model, write(tmp_path / "a.txt", [" ".join(words)]), "--json")
    assert result["perplexity"] == pytest.approx(math.exp(-sum(logs) / len(logs)), 1e-4)
    assert (result["task"], result["tokens"], result["unknown"]) == ("lm", 55, 1)


def test_the_best_words_are_the_head_of_the_full_ranking(wordkiln, model):
    [full] = distributions(wordkiln, model, [""])
    assert list(full.values()) == sorted(full.values(), reverse=True)
    for k in (1, 3, 12):
        assert distributions(wordkiln, model, [""], "-k", k) == [dict(list(full.items())[:k])]
    [likely] = distributions(wordkiln, model, [""], "--threshold", 0.03)
    assert set(likely) == set(TOPICS["trees"])


def test_per_record_gives_a_figure_for_each_line(wordkiln, model, tmp_path):
    text = write(tmp_path / "a.txt", ["oak up down left", "", "left oak oak", " "])
    good, blank, bad, last = wordkiln.json("eval", model, text, "--per-record", "--json")
    assert good["perplexity"] < 2.5 < 20 < bad["perplexity"]
    assert (blank["perplexity"], bad["line"], last["line"]) == (None, 3, 4)
    both = (good["perplexity"] ** 5 * bad["perplexity"] ** 4) ** (1 / 9)
    assert perplexity(wordkiln, model, text) == pytest.approx(both, 1e-5)

    rows = write(tmp_path / "a.jsonl", [json.dumps({"key": "k1", "text": "oak up\ndown left"})])
    [row] = wordkiln.json("eval", model, rows, "--per-record", "--json", "--id-field", "key")
    assert (row["id"], row["perplexity"]) == ("k1", pytest.approx(good["perplexity"], 1e-5))


def test_eval_does_not_depend_on_threads_or_batches(wordkiln, model, folder, tmp_path):
    copies = write(tmp_path / "copies.txt", list(sentences(200, seed=2)) * 30)
    for threads in (1, 3):
        [result] = wordkiln.json("eval", model, copies, "--json", "--threads", threads)
        assert result["perplexity"] == pytest.approx(
            perplexity(wordkiln, model, folder / "test.txt"), 1e-5)


@pytest.mark.parametrize("flags", [["--loss", "sampled_softmax", "--negatives", 1],
                                   ["--loss", "hsigmoid"], ["--loss", "softmax"]])
def test_probabilities_match_the_shares_in_the_data(wordkiln, tmp_path, flags):
    shares = {"oak": (80, 15, 5), "elm": (50, 10, 40)}
    write(tmp_path / "a.txt", [f"{start} {word}" for start, counts in shares.items()
                               for word, count in zip("abc", counts) for _ in range(30 * count)])
    wordkiln("train", *SMALL, "-i", "a.txt", "-o", "m.wk", *flags)
    for start, counts in shares.items():
        [found] = distributions(wordkiln, "m.wk", [start])
        assert [100 * found[word] for word in "abc"] == pytest.approx(counts, abs=7)


def test_validation_stops_training_and_keeps_the_best_epoch(wordkiln, tmp_path):
    write(tmp_path / "a.txt", noise(100, seed=1))
    valid = write(tmp_path / "valid.txt", noise(100, seed=2))
    log = wordkiln("train", *SMALL, "-i", "a.txt", "-o", "m.wk", "--valid", valid, "--l2", 0,
                   "--epochs", 60).stderr
    history = wordkiln.json("info", "m.wk", "--json")[0]["history"]
    scores = [epoch["validation"][0]["value"] for epoch in history]
    assert "perplexity" in log and len(scores) < 60
    assert scores[-1] > min(scores) == pytest.approx(perplexity(wordkiln, "m.wk", valid), 1e-6)


def test_the_defaults_do_not_memorise_a_small_corpus(wordkiln, tmp_path):
    wordkiln("train", *SMALL, "-i", write(tmp_path / "a.txt", noise(300, seed=1)), "-o", "m.wk")
    unigram = math.exp((10 * math.log(55) + math.log(11)) / 11)
    assert perplexity(wordkiln, "m.wk", write(tmp_path / "b.txt", noise(100, seed=2))) < \
        1.2 * unigram


@pytest.mark.parametrize("loss", LOSSES)
def test_init_keeps_what_was_learned_and_adds_words(wordkiln, folder, tmp_path, loss):
    wordkiln("train", *SMALL, "-i", folder / "train.txt", "-o", "old.wk", "--loss", loss)
    write(tmp_path / "new.txt", ["moon up down left"] * 5 + list(sentences(50, seed=3)))
    again = ["train", *SMALL, "-i", "new.txt", "-o", "new.wk", "--loss", loss, "--init", "old.wk"]
    wordkiln(*again, "--lr", 0)
    [found] = distributions(wordkiln, "new.wk", ["oak down up"])
    assert found["right"] > 0.9 and "moon" in found
    assert "--hidden 48" in wordkiln.error(*again, "--hidden", 8)


def test_a_deterministic_run_with_a_learned_tree_repeats_itself(wordkiln, corpus):
    results = []
    for threads in (1, 3):
        wordkiln("train", *SMALL, "-i", corpus, "-o", "m.wk", "--loss", "hsigmoid", "--epochs", 1,
                 "--deterministic", "--threads", threads)
        results.append(distributions(wordkiln, "m.wk", ["oak elm"]))
    assert results[0] == results[1]


@pytest.mark.parametrize("tree", ["learned", "tree.txt"])
def test_embeddings_train_on_learned_and_given_trees(wordkiln, corpus, tmp_path, tree):
    words = WORDS + "the of and a with".split() + [f"absent{n}" for n in range(9)]
    write(tmp_path / "tree.txt", [f"{word}\t{n:06b}" for n, word in enumerate(words)])
    wordkiln("train", "-i", corpus, "-o", "m.wk", "--dim", 24, "--subsample", 0, "--threads", 1,
             "--loss", "hsigmoid", "--tree", tree)
    near, far = (float(wordkiln("similarity", "m.wk", "oak", word).stdout)
                 for word in ("elm", "violin"))
    assert near > far + 0.3


def test_a_tree_file_need_not_have_the_special_words(wordkiln, folder, tmp_path):
    words = TOPICS["trees"] + "up down left right spare other".split()
    lines = [f"{word} {n:04b}" for n, word in enumerate(words)]
    command = ["train", *SMALL, "-i", folder / "train.txt", "-o", "m.wk", "--loss", "hsigmoid",
               "--tree", "tree.txt"]
    write(tmp_path / "tree.txt", ["birch 0", "elm 1"])
    assert "no path for" in wordkiln.error(*command)
    write(tmp_path / "tree.txt", lines + ["again 0001"])
    assert "tree.txt:17: the path '0001' is the same as that of line 2" in wordkiln.error(*command)
    write(tmp_path / "tree.txt", lines)
    wordkiln(*command)
    (tmp_path / "tree.txt").unlink()
    assert perplexity(wordkiln, "m.wk", folder / "test.txt") == pytest.approx(BEST_PERPLEXITY, 0.03)


def test_wrong_options_and_files_are_refused(wordkiln, folder, tmp_path):
    command = ["train", *SMALL, "-i", folder / "train.txt", "-o", "m.wk"]
    assert "window" in wordkiln.error(*command, "--window", "all", status=2)
    assert "lr" in wordkiln.error(*command, "--lr", 1e30)
    assert "blank.txt" in wordkiln.error(*command, "--valid", write(tmp_path / "blank.txt", [" "]))
    assert not (tmp_path / "m.wk").exists()
