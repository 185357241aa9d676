"""Training classifiers: every loss and head, labels, weights, probabilities and --init."""

import base64
import json
import random

import pytest

from support import TOPICS, topic_lines

RECIPES = [
    "",
    "--loss softmax --head linear",
    "--loss softmax --dim 16",
    "--loss one_vs_all",
    "--loss one_vs_all --binary-loss logistic",
    "--loss one_vs_all --dim 16",
    "--loss sampled_softmax --negatives 1 --dim 16",
    "--loss hsigmoid",
    "--loss hsigmoid --binary-loss logistic",
    "--loss hsigmoid --dim 16",
    "--loss hsigmoid --tree huffman --dim 16",
    "--loss hsigmoid --tree balanced --dim 16",
]


def labelled(pairs):
    return "".join(f"__label__{label} {text}\n" for label, text in pairs)


def train(wordkiln, data, *flags, name="train.txt", output="m.wk"):
    (wordkiln.folder / name).write_text(data)
    return wordkiln("train", "--model", "classifier", "-i", name, "-o", output, "--threads", 1,
                    *flags)


def chances(wordkiln, *texts, model="m.wk", k=9999):
    """For each text, its labels' probabilities, likeliest first."""
    answers = wordkiln.json("predict", model, "-k", k, "--format", "jsonl",
                            stdin="".join(text + "\n" for text in texts))
    return [dict(zip(answer["labels"], answer["scores"])) for answer in answers]


def precision(wordkiln, data, model="m.wk", name="test.txt"):
    (wordkiln.folder / name).write_text(data)
    return wordkiln.json("eval", model, name, "--json")[0]["precision_at_1"]


def many_labels(count, each, seed, first=0):
    """Each label has six words of its own, and shares a seventh with nine others."""
    rng = random.Random(seed)
    return [(f"L{label}", " ".join([f"g{label // 10}"] + [
        f"w{label}x{word}" for word in rng.sample(range(6), 3)]))
        for label in range(first, first + count) for _ in range(each)]


@pytest.mark.parametrize("recipe", RECIPES)
def test_it_learns_and_its_probabilities_sum_to_one(wordkiln, recipe):
    train(wordkiln, labelled(topic_lines(200)), *recipe.split())
    assert precision(wordkiln, labelled(topic_lines(200, seed=2))) > 0.98
    for answer in chances(wordkiln, "oak elm ash", "oak sail harp soup", "oak " * 500):
        assert len(answer) == 5 and all(0 <= chance <= 1 for chance in answer.values())
        assert sum(answer.values()) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("recipe", RECIPES)
def test_probabilities_match_the_shares_of_noisy_labels(wordkiln, recipe):
    shares = {"late parcel": {"a": 80, "b": 15, "c": 5}, "wrong size": {"a": 50, "b": 10, "c": 40}}
    train(wordkiln, labelled((label, text) for text, counts in shares.items()
                             for label, count in counts.items() for _ in range(20 * count)),
          *recipe.split())
    for answer, counts in zip(chances(wordkiln, *shares), shares.values()):
        assert answer == pytest.approx({label: n / 100 for label, n in counts.items()}, abs=0.08)


def test_data_sorted_by_label_is_shuffled(wordkiln):
    train(wordkiln, "__label__a item\n" * 5000 + "__label__b item\n" * 5000)
    assert chances(wordkiln, "item") == [pytest.approx({"a": 0.5, "b": 0.5}, abs=0.05)]


def test_it_says_what_it_chose_and_its_config_trains_the_same_model(wordkiln, tmp_path):
    assert "chose loss " in train(wordkiln, labelled(topic_lines(200))).stderr
    (tmp_path / "again.yaml").write_text(wordkiln("info", "m.wk", "--config").stdout)
    wordkiln("train", "again.yaml", "-o", "again.wk", "--threads", 1)
    assert chances(wordkiln, "oak sail", model="again.wk") == chances(wordkiln, "oak sail")


def test_two_records_are_enough(wordkiln):
    train(wordkiln, "__label__hello good morning\n__label__bye see you\n")
    assert chances(wordkiln, "GOOD MORNING")[0]["hello"] > 0.8


def test_with_nothing_known_the_answer_is_the_prior(wordkiln):
    train(wordkiln, "__label__a oak\n" * 300 + "__label__b sail\n" * 100)
    prior = pytest.approx({"a": 0.75, "b": 0.25}, abs=0.002)
    assert chances(wordkiln, "", "qqzx vvwk") == [prior, prior]


def test_line_endings_do_not_change_scores(wordkiln):
    train(wordkiln, labelled(topic_lines(100)))
    assert len({wordkiln("predict", "m.wk", "-k", 5, stdin="oak sail" + ending).stdout
                for ending in ("\n", "\r\n", "")}) == 1


@pytest.mark.parametrize("recipe", ["", "--binary-loss logistic", "--loss hsigmoid"])
def test_several_labels_are_independent(wordkiln, recipe):
    pairs = zip(topic_lines(500), topic_lines(500, seed=2))
    train(wordkiln, "".join(f"__label__{a} __label__{b} {x} {y}\n" for (a, x), (b, y) in pairs),
          *recipe.split())
    [answer] = chances(wordkiln, " ".join(TOPICS["trees"] + TOPICS["sky"]))
    assert {label for label, chance in answer.items() if chance > 0.7} == {"trees", "sky"}
    assert sorted(answer.values())[-3] < 0.3


@pytest.mark.parametrize("tree", ["learned", "huffman", "balanced"])
def test_the_best_k_of_a_tree_are_the_first_k_of_all(wordkiln, tree):
    train(wordkiln, labelled(many_labels(8, 10, seed=1)), "--loss", "hsigmoid", "--tree", tree)
    everything = list(chances(wordkiln, "w1x1 w2x2 w2x3")[0].items())
    assert len(everything) == 8 and everything[0][0] == "L2"
    for k in (1, 3, 8, 99):
        assert list(chances(wordkiln, "w1x1 w2x2 w2x3", k=k)[0].items()) == everything[:k]


def test_a_file_can_give_the_tree(wordkiln, tmp_path):
    (tmp_path / "tree.txt").write_text("trees 00\nfood 01\nships 10\nmusic 110\nsky 111\n")
    train(wordkiln, labelled(topic_lines(200)), "--loss", "hsigmoid", "--tree", "tree.txt")
    assert precision(wordkiln, labelled(topic_lines(100, seed=2))) > 0.98


def test_many_labels_get_a_tree_that_init_can_grow(wordkiln):
    no_characters = ("--char-ngrams", 0)
    told = train(wordkiln, labelled(many_labels(1500, 5, seed=1)), *no_characters).stderr
    assert "learned label tree" in told
    old_test = labelled(many_labels(1500, 1, seed=2))
    assert precision(wordkiln, old_test) > 0.97
    assert len(chances(wordkiln, "w7x1", k=1000)[0]) == 1000

    more = many_labels(20, 5, seed=3, first=1500) + many_labels(20, 5, seed=3)
    train(wordkiln, labelled(more), "--init", "m.wk", output="more.wk")
    assert precision(wordkiln, old_test, "more.wk") > 0.9
    assert precision(wordkiln, labelled(many_labels(20, 2, seed=4, first=1500)), "more.wk") > 0.9


@pytest.mark.parametrize("recipe", ["--head linear", "--dim 16", "--tree huffman"])
def test_init_keeps_old_labels_and_adds_new_ones(wordkiln, recipe):
    pairs = list(topic_lines(400))
    train(wordkiln, labelled(p for p in pairs if p[0] != "sky"), *recipe.split(), output="old.wk")
    new_data = labelled(p for p in pairs if p[0] != "trees")
    train(wordkiln, new_data, "--init", "old.wk", "--lr", 0)
    [answer] = chances(wordkiln, " ".join(TOPICS["trees"]))
    assert next(label for label in answer if label != "sky") == "trees"

    train(wordkiln, new_data, "--init", "old.wk")
    [answer] = chances(wordkiln, " ".join(TOPICS["sky"]))
    assert next(iter(answer)) == "sky" and set(answer) == set(TOPICS)


def test_word_vectors_as_init_carry_to_words_that_had_no_label(wordkiln, embedding):
    train(wordkiln, labelled((topic, word) for topic in TOPICS for word in TOPICS[topic][:5]),
          "--init", embedding, "--char-ngrams", 0)
    unseen = labelled((topic, word) for topic in TOPICS for word in TOPICS[topic][5:])
    assert precision(wordkiln, unseen) > 0.9


def test_record_weights_count(wordkiln):
    rows = "text,label,w\n" + "item,a,9\nitem,b,1\nitem,c,0\n" * 500
    train(wordkiln, rows, "--weight-field", "w", name="train.csv")
    assert chances(wordkiln, "item") == [pytest.approx({"a": 0.9, "b": 0.1}, abs=0.05)]


def test_balanced_class_weight_evens_the_labels_out(wordkiln):
    train(wordkiln, "__label__a item\n" * 1980 + "__label__b item\n" * 20,
          "--class-weight", "balanced")
    assert chances(wordkiln, "item") == [pytest.approx({"a": 0.5, "b": 0.5}, abs=0.1)]


def test_labels_are_kept_as_written_and_near_twins_draw_a_warning(wordkiln):
    labels = ["garden tools", "a,b", "007", 7, True, "Garden Tools "]
    data = "".join(json.dumps({"text": "x", "label": label}) + "\n" for label in labels)
    assert "differ only in case" in train(wordkiln, data, name="train.jsonl").stderr
    assert set(chances(wordkiln, "x")[0]) == {
        "garden tools", "a,b", "007", "7", "true", "Garden Tools "}
    assert "'a' and 'a.'" in train(wordkiln, "__label__a x\n__label__a x\n__label__a. y\n").stderr


def test_caps_bound_labels_and_features(wordkiln):
    train(wordkiln, labelled(topic_lines(200)) + "__label__rare oak\n",
          "--min-label-count", 2, "--max-features", 50)
    [info] = wordkiln.json("info", "m.wk", "--json")
    assert (info["labels"], int(info["features"])) == (5, 50)


@pytest.mark.parametrize("head", ["linear", "low_rank"])
def test_l1_shrinks_the_file(wordkiln, tmp_path, head):
    data = labelled(topic_lines(500))
    train(wordkiln, data, "--head", head, output="full.wk")
    train(wordkiln, data, "--head", head, "--l1", 0.001)
    assert (tmp_path / "m.wk").stat().st_size < (tmp_path / "full.wk").stat().st_size / 2
    assert precision(wordkiln, labelled(topic_lines(200, seed=2))) > 0.95


def test_sparse_data_in_any_unit(wordkiln):
    rng = random.Random(1)
    points = [(rng.uniform(-1, 1), rng.uniform(-1, 1)) for _ in range(800)]
    lines = [f"{'+1' if x > y else '-1'} 1:{x * 1e4:.1f} 7:{y * 1e-3:.7f}\n" for x, y in points]
    train(wordkiln, "".join(lines[:600]), name="train.svm")
    assert precision(wordkiln, "".join(lines[600:]), name="test.svm") > 0.93


def test_chinese_prose(wordkiln):
    train(wordkiln, labelled([("weather", "今天天气很好"), ("weather", "明天可能下雨"),
                              ("food", "我喜欢吃米饭"), ("food", "这家饭馆很好吃")]))
    answers = chances(wordkiln, "明天天气怎么样", "你想吃饭吗")
    assert [next(iter(answer)) for answer in answers] == ["weather", "food"]


@pytest.mark.parametrize("recipe", ["", "--dim 16", "--loss hsigmoid", "--tree huffman"])
def test_explain_names_the_word_that_decided(wordkiln, recipe):
    train(wordkiln, labelled(topic_lines(200)), *recipe.split())
    [answer] = wordkiln.json("predict", "m.wk", "--explain", "--format", "jsonl",
                             stdin="the qqzx Violin of")
    assert answer["labels"] == ["music"]
    features = [part["feature"] for part in answer["features"]]
    assert features[0] == "violin" and "qqzx" not in features


@pytest.mark.parametrize("recipe", ["", "--dim 16", "--loss hsigmoid"])
def test_sentence_vectors(wordkiln, recipe):
    train(wordkiln, labelled(topic_lines(100)), *recipe.split())
    lines = wordkiln("vectors", "m.wk", "--sentences", stdin="oak qqzx\nqqzx\n\n").stdout
    known, unknown, blank = ([float(x) for x in line.split()] for line in lines.splitlines())
    assert len(known) == (16 if "dim" in recipe else 5) and 0 < max(map(abs, known)) < 100
    assert unknown == blank == [0] * len(known)


@pytest.mark.parametrize("recipe", ["", "--dim 16 --l2 1e-4", "--loss hsigmoid"])
def test_deterministic_runs_agree_on_any_threads(wordkiln, tmp_path, recipe):
    for threads in (1, 2, 5):
        train(wordkiln, labelled(many_labels(70, 6, seed=1)), "--deterministic", "--char-ngrams", 0,
              "--threads", threads, *recipe.split(), output=f"{threads}.wk")
    assert len({(tmp_path / f"{threads}.wk").read_bytes() for threads in (1, 2, 5)}) == 1


@pytest.mark.parametrize("recipe", ["", "--loss hsigmoid"])
def test_valid_is_scored_and_changes_nothing(wordkiln, tmp_path, recipe):
    (tmp_path / "valid.txt").write_text(labelled(topic_lines(50, seed=2)))
    flags = ["--epochs", 3, "--l2", 1e-4, *recipe.split()]
    train(wordkiln, labelled(topic_lines(100)), *flags, output="plain.wk")
    told = train(wordkiln, labelled(topic_lines(100)), *flags, "--valid", "valid.txt").stderr
    assert told.count("valid.txt precision_at_1") == 3
    assert chances(wordkiln, "oak sail") == chances(wordkiln, "oak sail", model="plain.wk")


@pytest.mark.parametrize("data, flags, status, cause", [
    ("", [], 1, "empty"),
    ("oak\nelm\n", [], 1, "none of its 2 records has a label"),
    ("__label__a oak\n__label__a elm\n", [], 1, "only one label"),
    ("__label__a\n__label__b\n", [], 1, "no word or feature"),
    ("__label__a oak\n__label__b elm\n", ["--min-label-count", 2], 1, "--min-label-count"),
    ("__label__a oak\n__label__b elm\n", ["--min-count", 5], 1, "--min-count"),
    (labelled(topic_lines(200)), ["--lr", 1e30], 1, "lower --lr"),
    ("", ["--head", "linear", "--dim", 8], 2, "dim"),
    ("", ["--head", "linear", "--loss", "sampled_softmax"], 2, "low_rank"),
], ids=range(9))
def test_what_cannot_be_trained_is_refused(wordkiln, tmp_path, data, flags, status, cause):
    (tmp_path / "train.txt").write_text(data)
    assert cause in wordkiln.error("train", "--model", "classifier", "-i", "train.txt",
                                   "-o", "m.wk", *flags, status=status)
    assert not (tmp_path / "m.wk").exists()


@pytest.mark.parametrize("command", ["train", "tune"])
@pytest.mark.parametrize("init", ["missing.wk", "data.txt"])
def test_an_init_that_cannot_be_opened_is_named(wordkiln, tmp_path, command, init):
    (tmp_path / "data.txt").write_text("__label__a x y\n__label__b z w\n")
    assert init in wordkiln.error(command, "--model", "classifier", "-i", "data.txt", "-o", "m.wk",
                                  "--init", init)


@pytest.mark.parametrize("loss", ["softmax", "hsigmoid"])
def test_probabilities_are_steady_on_two_threads(wordkiln, loss):
    counts = {"x oak ash": 8000, "x red blue": 6000, "y oak ash": 1500, "y red blue": 500,
              "z oak ash": 500, "z red blue": 3500}
    records = "".join(f"__label__{record}\n" * count for record, count in counts.items())
    for _ in range(3):
        wordkiln("train", "--model", "classifier", "--loss", loss, "-i", "-", "-o", "m.wk",
                 "--threads", 2, stdin=records)
        lines = wordkiln("predict", "m.wk", "--label", "x", stdin="oak ash\nred blue\n").stdout
        assert [*map(float, lines.split()[1::2])] == pytest.approx([0.8, 0.6], abs=0.03)


def test_a_few_very_long_records_get_no_trials(wordkiln):
    rng = random.Random(1)
    blobs = [base64.b64encode(rng.randbytes(7500)).decode() for _ in range(200)]
    records = "".join(f"__label__{n % 2} note {blob}\n" for n, blob in enumerate(blobs))
    messages = wordkiln("train", "--model", "classifier", "-i", "-", "-o", "m.wk", "--epochs", 1,
                        stdin=records).stderr
    assert "chose loss softmax" in messages and "held-out" not in messages


def test_naive_bayes_weights_find_the_few_telling_words_of_long_texts(wordkiln, tmp_path):
    rng = random.Random(1)
    for name in ("train.txt", "test.txt"):
        (tmp_path / name).write_text("".join(
            f"__label__{n % 2} cue{n % 2}x{rng.randrange(20)} "
            + " ".join(f"w{rng.randrange(1500)}" for _ in range(120)) + "\n" for n in range(600)))

    def precision(*flags):
        wordkiln("train", "--model", "classifier", "-i", "train.txt", "-o", "m.wk",
                 "--char-ngrams", 0, "--word-ngrams", 1, *flags)
        return wordkiln.json("eval", "m.wk", "test.txt", "--json")[0]["precision_at_1"]

    assert precision("--feature-weights", "idf") + 0.1 < precision()
    assert "feature_weights: naive_bayes" in wordkiln("info", "m.wk", "--config").stdout
