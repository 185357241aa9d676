"""The `tune` command."""

import re

import pytest
import yaml

from support import TOPICS, topic_lines

BAD_START = ["--lr", 1e-7, "--epochs", 1, "--dim", 8, "--threads", 1]
CLASSIFIER = ["--model", "classifier", "-i", "train.txt", "-o", "m.wk", *BAD_START]


def fix(*keys):
    return [word for key in keys for word in ("--fix", key)]


# With only the tokenizer free, a search runs out of options long before it runs out of time.
SHORT_SEARCH = ["--time", "1h", *fix("lr", "epochs", "dim", "l1", "l2", "negatives", "loss", "head",
                                     "word_ngrams", "char_ngrams", "min_count", "dropout")]


@pytest.fixture(autouse=True)
def files(tmp_path):
    for name, count, seed in [("train.txt", 300, 1), ("test.txt", 100, 2)]:
        (tmp_path / name).write_text("".join(
            f"__label__{topic} {line}\n" for topic, line in topic_lines(count, seed)))
    words = [(topic, word) for topic in TOPICS for word in TOPICS[topic][:4]]
    (tmp_path / "pairs.tsv").write_text("".join(
        f"{a}\t{b}\t{int(one == other)}\n" for one, a in words for other, b in words if a < b))


def test_ctrl_c_keeps_the_best_so_far_which_has_left_a_bad_start_behind(wordkiln, tmp_path):
    assert "holding out" in wordkiln.tune_until(4, *CLASSIFIER, "--max-features", 2)
    assert wordkiln.json("eval", "m.wk", "test.txt", "--json")[0]["precision_at_1"] > 0.95
    assert yaml.safe_load((tmp_path / "m.wk.yaml").read_text())["max_features"] != 2


def test_the_saved_config_trains_the_saved_model(wordkiln, tmp_path):
    wordkiln("tune", *CLASSIFIER, "--lr", 0.5, *SHORT_SEARCH)
    config = yaml.safe_load((tmp_path / "m.wk.yaml").read_text())
    assert config["input"] == str(tmp_path / "train.txt")
    assert (config["lr"], config["epochs"]) == (0.5, 1)
    wordkiln("train", "m.wk.yaml", "-o", "again.wk")
    assert (tmp_path / "again.wk").read_bytes() == (tmp_path / "m.wk").read_bytes()


def test_a_pipe_can_be_tuned_on(wordkiln, tmp_path):
    wordkiln("tune", "--model", "classifier", "-i", "-", "-o", "m.wk", *SHORT_SEARCH,
             stdin=(tmp_path / "train.txt").read_text())
    assert wordkiln("predict", "m.wk", stdin="oak elm").stdout.startswith("trees\t")


def test_word_vectors_are_tuned_on_word_pairs(wordkiln, corpus):
    wordkiln.tune_until(2, "-i", corpus, "-o", "m.wk", "--valid", "pairs.tsv", *BAD_START,
                        "--subsample", 0, *fix("subsample"))
    assert wordkiln.json("eval", "m.wk", "pairs.tsv", "--json")[0]["spearman"] > 0.5


def test_item_vectors_are_tuned_on_held_out_sequences(wordkiln, corpus):
    log = wordkiln.tune_until(2, "-i", corpus, "-o", "m.wk", "--valid", corpus, *BAD_START)
    assert "trial 2: hit_rate" in log


def test_valid_may_be_a_pipe_unless_each_trial_needs_it(wordkiln, corpus, tmp_path):
    held = (tmp_path / "test.txt").read_text()
    log = wordkiln("tune", *CLASSIFIER, "--valid", "-", *SHORT_SEARCH, stdin=held).stderr
    assert "trial 2: precision_at_1" in log
    assert "not a pipe" in wordkiln.error("tune", "--model", "lm", "-i", corpus, "-o", "m.wk",
                                          "--valid", "-", stdin=held, status=2)


def test_the_second_trial_is_not_bound_to_the_first_ones_label_tree(wordkiln):
    wordkiln.tune_until(2, *CLASSIFIER, "--loss", "hsigmoid", "--max-features", 2)
    assert yaml.safe_load(wordkiln("info", "m.wk", "--config").stdout)["loss"] != "hsigmoid"


def test_perplexity_is_lowered(wordkiln, corpus):
    log = wordkiln.tune_until(2, "--model", "lm", "-i", corpus, "-o", "m.wk", *BAD_START)
    first, second = map(float, re.findall(r"^trial \d: perplexity ([\d.]+)", log, re.MULTILINE)[:2])
    best = float(re.search(r"best of .* perplexity ([\d.]+)", log)[1])
    assert best <= second < first


def test_the_dimension_of_an_initial_model_stays(wordkiln, corpus, embedding):
    log = wordkiln.tune_until(8, "-i", corpus, "-o", "m.wk", "--init", embedding)
    assert "hit_rate" in log and not re.search(r"dim (?!24\b)\d|failed", log)
    assert yaml.safe_load(wordkiln("info", "m.wk", "--config").stdout)["dim"] == 24


def test_too_little_time_is_an_error_and_leaves_no_model(wordkiln, tmp_path):
    assert "--time" in wordkiln.error("tune", *CLASSIFIER, "--time", "0.001ms")
    assert not list(tmp_path.glob("m.wk*"))


@pytest.mark.parametrize("flags, expected", [
    ("--metric precison_at_1", "did you mean 'precision_at_1'"),
    ("--fix epoch", "did you mean 'epochs'"),
    ("--time soon", "--time: expected a time"),
])
def test_wrong_flags_are_explained(wordkiln, flags, expected):
    assert expected in wordkiln.error("tune", *CLASSIFIER, *flags.split(), status=2)


def test_a_cost_is_not_averaged_with_a_merit(wordkiln, tmp_path):
    (tmp_path / "lines.txt").write_text("".join(line + "\n" for _, line in topic_lines(200)))
    assert "choose one with --metric" in wordkiln.error(
        "tune", "--model", "lm", "-i", "lines.txt", "-o", "m.wk", "--valid", "lines.txt",
        "pairs.tsv", "--dim", 8, "--epochs", 1, "--time", "1m", status=2)


def test_what_a_label_tree_fixes_is_not_searched(wordkiln):
    data = ("--model", "classifier", "-i", "train.txt")
    wordkiln("train", *data, "-o", "tree.wk", "--loss", "hsigmoid")
    log = wordkiln("tune", *data, "-o", "m.wk", "--init", "tree.wk", "--time", "1h",
                   *fix("lr", "epochs", "l1", "l2", "min_count", "dropout"), status=None).stderr
    assert "init fixes" not in log and "trial 1" in log
