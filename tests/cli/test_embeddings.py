"""Training word vectors through the real program."""

import itertools
import random

import numpy as np
import pytest

from support import ROOT, TOPICS, memory_limit, skip_if_sanitized, topic_purity, word_vectors

SMALL = ("--dim", 24, "--subsample", 0, "--threads", 2)


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
@pytest.mark.parametrize("loss", [
    ("negative_sampling",), ("sampled_softmax",), ("hsigmoid",), ("hsigmoid", "--tree", "balanced"),
], ids=" ".join)
def test_each_model_and_loss_learns_the_topics(wordkiln, corpus, model, loss):
    wordkiln("train", "-i", corpus, "-o", "m.wk", "--model", model, "--loss", *loss, *SMALL)
    assert topic_purity(wordkiln, "m.wk") == 1


@pytest.mark.parametrize("options", [
    ("--lr", 0.1),
    ("--window", 15, "--negatives", 15),
    ("--window", 50, "--negatives", 50, "--epochs", 2),
    ("--window", "all", "--noise-exponent", -0.5),
    ("--loss", "hsigmoid", "--window", 20),
    ("--loss", "sampled_softmax", "--negatives", 500, "--epochs", 2),
    ("--model", "cbow", "--lr", 0.1, "--window", 40, "--negatives", 40),
    ("--model", "cbow", "--position-weights"),
    ("--model", "cbow", "--position-weights", "--char-ngrams", "3-5", "--epochs", 10),
    ("--char-ngrams", "3-6"),
    ("--l1", 1e-6, "--l2", 1e-5),
], ids=lambda options: " ".join(map(str, options)))
def test_vectors_stay_sound_on_a_tiny_vocabulary(wordkiln, corpus, options):
    wordkiln("train", "-i", corpus, "-o", "m.wk", *SMALL, *options)
    assert topic_purity(wordkiln, "m.wk") >= 0.98


def test_thirty_items_of_very_unequal_frequency(wordkiln, tmp_path):
    rng = random.Random(1)
    topics = dict(itertools.islice(TOPICS.items(), 3))
    zipf = [1 / rank for rank in range(1, 11)]
    baskets = (rng.choices(items, zipf, k=30) for items in rng.choices([*topics.values()], k=2000))
    (tmp_path / "baskets.txt").write_text("".join(" ".join(items) + "\n" for items in baskets))
    wordkiln("train", "-i", "baskets.txt", "-o", "m.wk", "--subsample", 0, "--window", 10)
    assert topic_purity(wordkiln, "m.wk", topics) == 1


@pytest.mark.parametrize("loss", ["negative_sampling", "sampled_softmax", "hsigmoid"])
@pytest.mark.parametrize("encoder", [
    "--model skipgram", "--model skipgram --window 20", "--model skipgram --char-ngrams 3-5",
    "--model cbow", "--model cbow --position-weights", "--model cbow --char-ngrams 3-5",
])
def test_a_burst_of_one_token_spoils_nothing(wordkiln, corpus, tmp_path, encoder, loss):
    lines = corpus.read_text().splitlines()
    for at in range(0, len(lines), 1000):
        lines[at] = "- " * 500
    (tmp_path / "ruled.txt").write_text("\n".join(lines))
    wordkiln("train", "-i", "ruled.txt", "-o", "m.wk", "--loss", loss, *encoder.split(), *SMALL)
    assert topic_purity(wordkiln, "m.wk") >= 0.98
    assert np.linalg.norm(word_vectors(wordkiln, "m.wk")["-"]) < 20


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
def test_a_corpus_without_a_pair_is_refused(wordkiln, corpus, tmp_path, model):
    (tmp_path / "column.txt").write_text(corpus.read_text().replace(" ", "\n"))
    assert "no training pair" in \
        wordkiln.error("train", "-i", "column.txt", "-o", "m.wk", "--model", model)
    assert not (tmp_path / "m.wk").exists()


def test_summed_vectors_are_what_queries_exports_and_smaller_models_use(wordkiln, corpus, tmp_path):
    def table(model, *options):
        wordkiln("export", model, "v.txt", "--format", "glove", *options)
        return np.loadtxt(tmp_path / "v.txt", usecols=range(1, 25))

    wordkiln("train", ROOT / "configs" / "fast.yaml", "-i", corpus, "-o", "m.wk", *SMALL)
    both = table("m.wk", "--vectors", "input") + table("m.wk", "--vectors", "output")
    expected = both - both.mean(axis=0)
    assert table("m.wk") == pytest.approx(expected, abs=1e-4)
    oak = word_vectors(wordkiln, "m.wk")["oak"]
    assert [*map(float, wordkiln("vectors", "m.wk", stdin="oak\n").stdout.split()[1:])] == \
        pytest.approx(oak, abs=1e-4)
    wordkiln("quantize", "m.wk", "small.wk", "--method", "int8")
    assert table("small.wk") == pytest.approx(expected, abs=0.05)
    assert topic_purity(wordkiln, "m.wk") == 1
    assert "--word-vectors input" in wordkiln.error(
        "train", "-i", corpus, "-o", "m.wk", "--word-vectors", "sum", "--char-ngrams", "3-5",
        status=2)


@pytest.mark.parametrize("loss", ["negative_sampling", "hsigmoid"])
def test_many_threads_learn_the_topics_too(wordkiln, corpus, loss):
    wordkiln("train", "-i", corpus, "-o", "m.wk", "--loss", loss, *SMALL, "--threads", 64)
    assert topic_purity(wordkiln, "m.wk") == 1


@pytest.mark.parametrize("options", [
    "", "--lr 0.1", "--loss hsigmoid --lr 0.1", "--model cbow --lr 0.2", "--loss sampled_softmax",
    "--loss sampled_softmax --window 15",
])
def test_the_loss_falls_where_nearly_every_word_is_rare(wordkiln, tmp_path, options):
    rng = random.Random(1)
    zipf = [*itertools.accumulate(1 / rank for rank in range(1, 2001))]
    with (tmp_path / "rare.txt").open("w") as out:
        for topic in rng.choices(range(50), k=3000):
            print(*(rank if rank < 100 else f"{topic}-{rank % 150}"
                    for rank in rng.choices(range(2000), cum_weights=zipf, k=60)), file=out)
    wordkiln("train", "-i", "rare.txt", "-o", "m.wk", "--threads", 1, *options.split())
    [info] = wordkiln.json("info", "m.wk", "--json")
    losses = [epoch["loss"] for epoch in info["history"]]
    assert max(losses) < 1.1 * losses[0] and losses[-1] < losses[0]


def test_a_run_that_diverges_writes_no_model(wordkiln, corpus, tmp_path):
    assert "lower --lr" in wordkiln.error("train", "-i", corpus, "-o", "m.wk", "--lr", 1e30, *SMALL)
    assert not list(tmp_path.iterdir())


def test_starting_weights_do_not_depend_on_the_threads(wordkiln, corpus, tmp_path):
    for threads in (1, 12):
        wordkiln("train", "-i", corpus, "-o", f"{threads}.wk", "--lr", 0, "--threads", threads)
    assert np.array_equal(word_vectors(wordkiln, "1.wk")["oak"],
                          word_vectors(wordkiln, "12.wk")["oak"])
    assert np.abs(word_vectors(wordkiln, "1.wk")["oak"]).min() > 0


def test_decay_shrinks_vectors_and_l1_zeroes_weights(wordkiln, corpus):
    def table(*options):
        wordkiln("train", "-i", corpus, "-o", "m.wk", *SMALL, *options)
        return np.array([*word_vectors(wordkiln, "m.wk").values()])

    plain = table()
    assert np.linalg.norm(table("--l2", 0.1)) < 0.8 * np.linalg.norm(plain)
    assert np.mean(np.abs(table("--l1", 1e-3)) < 1e-4) > 0.3 > np.mean(np.abs(plain) < 1e-4)


def test_one_word_is_refused_and_two_are_enough(wordkiln, tmp_path):
    (tmp_path / "one.txt").write_text("oak " * 20)
    assert "only one word" in wordkiln.error("train", "-i", "one.txt", "-o", "m.wk")
    (tmp_path / "two.txt").write_text("oak elm " * 20)
    for loss in ("negative_sampling", "sampled_softmax"):
        wordkiln("train", "-i", "two.txt", "-o", "m.wk", "--loss", loss, "--negatives", 50,
                 "--subsample", 0)
        assert set(word_vectors(wordkiln, "m.wk")) == {"oak", "elm"}


def test_subsampling_that_leaves_little_draws_a_warning(wordkiln, corpus):
    assert "--subsample" in \
        wordkiln("train", "-i", corpus, "-o", "m.wk", "--subsample", 1e-6).stderr


def test_a_model_too_large_for_the_machine_is_refused(wordkiln, tmp_path):
    skip_if_sanitized()
    (tmp_path / "many.txt").write_text(" ".join(f"w{i}" for i in range(20_000)))
    message = wordkiln.error("train", "-i", "many.txt", "-o", "m.wk", "--min-count", 1, "--dim",
                             50_000, "--threads", 1, preexec_fn=memory_limit(2048))
    assert "8.00 GB" in message and "--dim" in message
    # The tables alone would fit, but validation copies those that decay.
    message = wordkiln.error("train", "-i", "many.txt", "-o", "m.wk", "--min-count", 1, "--dim",
                             10_000, "--threads", 1, "--l2", 1e-6, "--valid", "-",
                             stdin="w1 w2 1\n", preexec_fn=memory_limit(2048))
    assert "3.20 GB" in message and "`valid`" in message


@pytest.mark.parametrize("form", ["wk", "word2vec", "glove"])
def test_init_keeps_old_words_and_adds_new_ones(wordkiln, embedding, tmp_path, form):
    start = embedding
    if form != "wk":
        start = tmp_path / "start"
        wordkiln("export", embedding, start, "--format", form)
    (tmp_path / "new.txt").write_text("oak yew oak yew birch\n" * 50)
    wordkiln("train", "-i", "new.txt", "-o", "m.wk", "--init", start, "--subsample", 0)
    before, after = word_vectors(wordkiln, embedding), word_vectors(wordkiln, "m.wk")
    assert set(after) == set(before) | {"yew"}
    assert np.array_equal(after["elm"], before["elm"])
    assert not np.array_equal(after["oak"], before["oak"])


def test_init_with_another_dim_names_both(wordkiln, embedding, corpus):
    message = wordkiln.error("train", "-i", corpus, "-o", "m.wk", "--init", embedding, "--dim", 100,
                             status=2)
    assert "24" in message and "100" in message


def test_scores_start_at_the_odds_of_a_target_among_its_negatives(wordkiln, embedding):
    [info] = wordkiln.json("info", embedding, "--json")
    assert float(info["score_offset"]) == pytest.approx(-np.log(5))
