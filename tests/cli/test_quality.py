"""Floors under each kind's quality on real text, a little below what it reaches."""

import collections
import json
import subprocess

import numpy as np
import pytest

from support import ROOT, TIMEOUT, Program, needs_mpi, on_ranks
from wordnet import NOUNS, senses

pytestmark = pytest.mark.skipif(not NOUNS.exists(), reason="needs Debian's wordnet-base")

WORDS = ("--tokenizer", "words")


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wordnet")
    (folder / "dictionary.txt").write_text("".join(
        f"{' '.join(sense.words).replace('_', ' ')} {sense.text}\n" for sense in senses()))
    for name, part in (("train", senses()[:8000]), ("test", senses()[-4000:])):
        write_jsonl(folder / f"{name}.jsonl", (
            {"text": sense.text, "label": sense.category, "score": sense.depth} for sense in part))
    return folder


def agreement(vectors, categories):
    """The share of each row's five nearest rows that are of its category."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -1)
    categories = np.array(categories)
    return np.mean(categories[np.argpartition(-cosines, 5)[:, :5]] == categories[:, None])


def word_agreement(wordkiln, model):
    """Over the commonest nouns that have one category. Chance is 0.08."""
    categories = collections.defaultdict(set)
    for sense in senses():
        for word in sense.words:
            categories[word].add(sense.category)
    wordkiln("export", model, "words.npy", "--format", "npy")
    words = (wordkiln.folder / "words_words.txt").read_text().splitlines()
    rows = [row for row, word in enumerate(words) if len(categories[word]) == 1][:2500]
    return agreement(np.load(wordkiln.folder / "words.npy")[rows],
                     [min(categories[words[row]]) for row in rows])


@pytest.mark.parametrize("flags, floor", [
    ("", 0.51),
    ("--deterministic", 0.505),
    ("--l1 1e-8 --l2 1e-7", 0.51),
    (f"{ROOT}/configs/fast.yaml", 0.49),
    ("--model cbow", 0.495),
    ("--model cbow --position-weights", 0.495),
    ("--loss hsigmoid", 0.49),
    ("--loss sampled_softmax", 0.5),
    ("--char-ngrams 3-6", 0.505),
])
def test_near_words_are_of_one_category(wordkiln, data, flags, floor):
    wordkiln("train", *flags.split(), "-i", data / "dictionary.txt", "-o", "m.wk", *WORDS,
             "--dim", 48)
    assert word_agreement(wordkiln, "m.wk") > floor


@needs_mpi
def test_ranks_learn_as_much_as_one(wordkiln, data):
    subprocess.run(on_ranks(3, "train", "-i", data / "dictionary.txt", "-o", "m.wk", *WORDS,
                            "--dim", 48, "--threads", 1, "-q"),
                   cwd=wordkiln.folder, check=True, timeout=TIMEOUT)
    assert word_agreement(wordkiln, "m.wk") > 0.51


@pytest.fixture(scope="module")
def words(data):
    Program(data)("train", "-i", "dictionary.txt", "-o", "words.wk", *WORDS, "--dim", 48)
    return data / "words.wk"


def test_pooled_texts_are_near_their_category(wordkiln, data, words):
    wordkiln("vectors", words, data / "test.jsonl", "--sentences", "--pooling", "weighted",
             "-o", "texts.npy")
    assert agreement(np.load(wordkiln.folder / "texts.npy") + 1e-9,
                     [sense.category for sense in senses()[-4000:]]) > 0.53


@pytest.mark.parametrize("mode, floor", [("dbow", 0.64), ("dbow_words", 0.64), ("dm", 0.65)])
def test_documents_are_near_their_category(wordkiln, mode, floor):
    """A document is the definitions of sister senses. Every other one is inferred."""
    sisters = collections.defaultdict(list)
    for sense in senses():
        sisters[sense.parent].append(sense)
    documents = [group[:12] for group in sisters.values() if len(group) >= 6]
    for name, part in (("old", documents[::2]), ("new", documents[1::2])):
        write_jsonl(wordkiln.folder / f"{name}.jsonl",
                    ({"text": " ".join(sense.text for sense in group)} for group in part))
    wordkiln("train", "--model", "doc2vec", "--doc-mode", mode, "-i", "old.jsonl", "-o", "m.wk",
             "--dim", 48, "--subsample", 1e-3)
    wordkiln("export", "m.wk", "old.npy", "--format", "npy", "--vectors", "documents")
    wordkiln("vectors", "m.wk", "new.jsonl", "--sentences", "-o", "new.npy")
    vectors = np.vstack([np.load(wordkiln.folder / f"{name}.npy") for name in ("old", "new")])
    assert agreement(vectors, [group[0].category
                               for group in documents[::2] + documents[1::2]]) > floor


def scores(wordkiln, data, *flags, train="train.jsonl"):
    wordkiln("train", "-i", data / train, "-o", "m.wk", *flags)
    return wordkiln.json("eval", "m.wk", data / "test.jsonl", "--json")[0]


@pytest.mark.parametrize("flags, floor", [
    ("", 0.72),
    ("--loss softmax --dim 64", 0.71),
    ("--loss one_vs_all --feature-weights naive_bayes", 0.715),
    ("--loss hsigmoid", 0.72),
    ("--loss sampled_softmax", 0.71),
])
def test_a_classifier_finds_the_category_and_knows_how_sure_it_is(wordkiln, data, flags, floor):
    result = scores(wordkiln, data, "--model", "classifier", *flags.split())
    assert result["precision_at_1"] > floor and result["calibration_error"] < 0.11


def test_a_classifier_in_fasttexts_format_finds_the_category(wordkiln, data):
    assert scores(wordkiln, data, "--model", "classifier", "--compatible", "fasttext",
                  "--buckets", 100_000, "--epochs", 10)["precision_at_1"] > 0.7


def test_pretrained_vectors_make_up_for_few_labels(wordkiln, data, words):
    few = wordkiln.folder / "few.jsonl"
    few.write_text("".join((data / "train.jsonl").read_text().splitlines(True)[:300]))
    alone, helped = (scores(wordkiln, data, "--model", "classifier", *flags, train=few)
                     for flags in ((), ("--pretrained", words)))
    assert helped["precision_at_1"] > alone["precision_at_1"] + 0.12


def test_a_label_tree_finds_one_of_many_broader_senses(wordkiln):
    sisters = collections.defaultdict(list)
    for sense in senses():
        sisters[sense.parent].append({"text": sense.text, "label": sense.parent})
    groups = [group for group in sisters.values() if len(group) >= 8][:1200]
    write_jsonl(wordkiln.folder / "train.jsonl", (row for group in groups for row in group[2:8]))
    write_jsonl(wordkiln.folder / "test.jsonl", (row for group in groups for row in group[:2]))
    assert scores(wordkiln, wordkiln.folder, "--model", "classifier", "--loss",
                  "hsigmoid")["precision_at_1"] > 0.585


def test_a_regressor_tells_how_specific_a_sense_is(wordkiln, data):
    result = scores(wordkiln, data, "--model", "regressor")
    assert result["pearson"] > 0.63 and result["rmse"] < 1.8


@pytest.mark.parametrize("loss, ceiling", [
    ("sampled_softmax", 30.3), ("hsigmoid", 31.3), ("softmax", 30.2)])
def test_a_next_word_model_expects_the_words_of_definitions(wordkiln, data, loss, ceiling):
    assert scores(wordkiln, data, "--model", "lm", "--loss", loss, *WORDS, "--dim", 32,
                  "--epochs", 2, "--max-vocab", 1500)["perplexity"] < ceiling


def test_recommending_beats_the_most_popular(wordkiln, data):
    """A definition's last word stands for a user's next item."""
    log = ("--hold-out-last", *WORDS)
    wordkiln("train", ROOT / "configs" / "items.yaml", "-i", data / "train.jsonl", "-o", "m.wk",
             "--dim", 48, *log)
    [result] = wordkiln.json("eval", "m.wk", data / "train.jsonl", "--hold-out-last", "--json")
    assert result["hit_rate"] > result["popular_hit_rate"] + 0.06
