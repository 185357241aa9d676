"""A model's methods give what the commands give."""

import gc
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wordkiln


def pairs_in(line):
    cells = line.split("\t")
    return [(name, pytest.approx(float(score), abs=1e-4))
            for name, score in zip(cells[::2], cells[1::2])]


@pytest.mark.parametrize("kind", ["classifier", "next_words"])
def test_predictions_are_the_commands(command, texts, kind, request):
    model = request.getfixturevalue(kind)
    model.save("m.wk")
    Path("new.txt").write_text("\n".join(texts))
    printed = command("predict", "m.wk", "new.txt", "-k", 3, "--threshold", 0.001).stdout
    expected = [pairs_in(line) for line in printed.splitlines()]
    assert model.predict(texts, 3, 0.001) == expected
    assert model.predict(texts[:2], k=3, threshold=0.001) == expected[:2]
    assert model.predict(Path("new.txt"), 3, 0.001, threads=1) == expected
    assert model.predict(pd.DataFrame({"a": 1, "b": texts}), 3, 0.001, text_field="b") == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: model.predict(text, 3, 0.001), texts)) == expected


def test_probabilities_follow_the_labels(classifier, texts):
    rows = classifier.predict_proba(texts)
    assert rows.dtype == np.float32 and rows.shape == (len(texts), 5)
    assert dict(zip(classifier.labels, rows[7])) == dict(classifier.predict(texts[7], k=-1))
    assert np.array_equal(classifier.predict_proba(texts[7]), rows[7])
    assert np.array_equal(classifier.predict_proba(texts, classifier.labels[::-2]), rows[:, ::-2])


def test_evaluate_and_info_are_the_commands(command, classifier, texts, labels):
    classifier.save("m.wk")
    wrong = labels[:300] + labels[:100]
    pd.DataFrame({"text": texts, "gold": wrong}).to_csv("test.csv", index=False)
    [expected] = command.json("eval", "m.wk", "test.csv", "--json", "-k", 2, "--per-label")
    assert classifier.evaluate("test.csv", k=2, per_label=True, label_field="gold") == expected
    assert classifier.evaluate(texts, wrong, k=2, per_label=True) | {"file": "test.csv"} == expected
    assert [wordkiln.load("m.wk").info] == command.json("info", "m.wk", "--json")


def test_perplexities_line_up_with_the_texts(command, next_words, texts):
    next_words.save("m.wk")
    given = ["", texts[0], "", "", "never seen", texts[1]]
    Path("new.txt").write_text("\n".join(given) + "\n")
    rows = command.json("eval", "m.wk", "new.txt", "--per-record", "--json", "--task", "lm")
    expected = np.array([row["perplexity"] for row in rows], float)
    np.testing.assert_allclose(next_words.perplexity(given), expected, rtol=1e-5)
    assert next_words.perplexity(texts[0]) == pytest.approx(expected[1], rel=1e-5)


def test_queries_of_vectors_match_numpy(embedding):
    unit = embedding.vectors / np.linalg.norm(embedding.vectors, axis=1, keepdims=True)
    row = dict(zip(embedding.words, unit))

    def nearest(direction, given):
        cosines = unit @ direction / np.linalg.norm(direction)
        return [(embedding.words[i], pytest.approx(cosines[i], abs=1e-5))
                for i in np.argsort(-cosines) if embedding.words[i] not in given]

    assert embedding.neighbors("oak") == nearest(row["oak"], ["oak"])[:10]
    assert embedding.neighbors(["oak", "sun"], 10**9)[1] == nearest(row["sun"], ["sun"])
    assert embedding.analogy("oak", "elm", "sun", k=3) == nearest(
        row["elm"] + row["sun"] - row["oak"], ["oak", "elm", "sun"])[:3]
    assert embedding.similarity("oak", "sun") == pytest.approx(row["oak"] @ row["sun"], abs=1e-6)
    np.testing.assert_allclose(embedding.embed(["oak sun", None]),
                               [(row["oak"] + row["sun"]) / 2, np.zeros(24)], atol=1e-6)
    assert np.array_equal(embedding["oak"], embedding.vectors[embedding.words.index("oak")])
    assert "oak" in embedding and "oaks" not in embedding and None not in embedding


def test_vectors_are_a_view_that_outlives_the_model(tmp_path, embedding):
    embedding.save(tmp_path / "m.wk")
    view = wordkiln.load(tmp_path / "m.wk").vectors[1:]
    (tmp_path / "m.wk").unlink()
    gc.collect()
    [mapping] = [line for line in Path("/proc/self/maps").read_text().splitlines()
                 if str(tmp_path) in line]
    start, end = (int(address, 16) for address in mapping.split()[0].split("-"))
    assert start <= view.ctypes.data < end
    assert np.array_equal(view, embedding.vectors[1:])
    with pytest.raises(ValueError):
        view.setflags(write=True)
    del view
    assert str(tmp_path) not in Path("/proc/self/maps").read_text()


def test_exports_open_in_gensim(tmp_path, embedding):
    from gensim.models import KeyedVectors

    embedding.export(tmp_path / "v.bin", format="word2vec")
    for keyed in (KeyedVectors.load_word2vec_format(tmp_path / "v.bin", binary=True),
                  embedding.to_gensim()):
        assert keyed.index_to_key == embedding.words
        assert np.array_equal(keyed.vectors, embedding.vectors)
        assert keyed.most_similar("oak")[0][0] == embedding.neighbors("oak")[0][0]
    assert keyed.get_vecattr("the", "count") > keyed.get_vecattr("oak", "count") > 100


def test_summed_vectors_are_the_models_vectors(tmp_path, texts):
    model = wordkiln.train(texts, word_vectors="sum", dim=8, subsample=0, progress=False)

    def exported(**options):
        model.export(tmp_path / "v.txt", format="glove", **options)
        return np.loadtxt(tmp_path / "v.txt", usecols=range(1, 9))

    both = exported(vectors="input") + exported(vectors="output")
    assert np.allclose(model.vectors, both - both.mean(axis=0), atol=1e-4)
    assert np.allclose(model.vectors, exported(), atol=1e-4)


def test_quantize_and_report(tmp_path, classifier, texts, labels):
    smaller = classifier.quantize(tmp_path / "small.wk", max_size="20kB")
    assert (tmp_path / "small.wk").stat().st_size <= 20_000
    assert smaller.evaluate(texts, labels)["precision_at_1"] > 0.95
    classifier.report(tmp_path / "page.html", texts, labels)
    assert "trees" in (tmp_path / "page.html").read_text()


def test_filter_is_the_command(command, classifier, texts):
    classifier.save("m.wk")
    Path("in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    command("filter", "m.wk", "in.jsonl", "-o", "theirs", "--keep", "trees:0.6", "--keep", "sky",
            "--drop", "food:0.01", "--annotate", "topic")
    counts = wordkiln.filter(classifier, "in.jsonl", "ours", keep=["trees:0.6", "sky"],
                             drop={"food": 0.01}, annotate="topic")
    kept = Path("ours/in.jsonl").read_text()
    assert kept == Path("theirs/in.jsonl").read_text()
    assert 0 < counts["kept"] == kept.count("\n") < counts["records"] == len(texts)


@pytest.mark.parametrize("call, error, message", [
    (lambda vectors, labeller: vectors["oakk"], KeyError, "did you mean 'oak'"),
    (lambda vectors, labeller: vectors.neighbors("zzz"), KeyError, "zzz"),
    (lambda vectors, labeller: vectors.analogy("oak", "zzz", "elm"), KeyError, "zzz"),
    (lambda vectors, labeller: vectors.similarity("oak", None), TypeError, "a word must be"),
    (lambda vectors, labeller: vectors.neighbors("oak", 0), ValueError, "`k`"),
    (lambda vectors, labeller: list(vectors), TypeError, "not iterable"),
    (lambda vectors, labeller: vectors.predict("oak"), ValueError, "predicts nothing"),
    (lambda vectors, labeller: vectors.predict_proba(["oak"]), ValueError, "for classifiers"),
    (lambda vectors, labeller: vectors.export("v", "csv"), ValueError, "glove"),
    (lambda vectors, labeller: vectors.save("absent/m.wk"), FileNotFoundError, "absent"),
    (lambda vectors, labeller: labeller.perplexity("oak"), ValueError, "next-word"),
    (lambda vectors, labeller: labeller.predict("oak", k=0), ValueError, "`k`"),
    (lambda vectors, labeller: labeller.predict("oak", k="2"), TypeError, "`k`"),
    (lambda vectors, labeller: labeller.predict("oak", threshold=2), ValueError, "`threshold`"),
    (lambda vectors, labeller: labeller.predict("oak", top=2), TypeError, "'top'"),
    (lambda vectors, labeller: labeller.predict(7), TypeError, "not int"),
    (lambda vectors, labeller: labeller.predict_proba("a", ["tree"]), ValueError, "'trees'"),
    (lambda vectors, labeller: labeller.embed(["a"], threads=-1), ValueError, "`threads`"),
    (lambda vectors, labeller: labeller.evaluate(["a"], ["b"], task="x"), ValueError, "analogy"),
    (lambda vectors, labeller: wordkiln.filter(labeller, "a", "b"), ValueError, "nothing to do"),
    (lambda vectors, labeller: wordkiln.load("absent.wk"), FileNotFoundError, "absent.wk"),
    (lambda vectors, labeller: wordkiln.load(__file__), wordkiln.DataError, "test_model.py"),
    (lambda vectors, labeller: wordkiln.load("."), IsADirectoryError, "name a file"),
    (lambda vectors, labeller: wordkiln.load(None), TypeError, "NoneType"),
    (lambda vectors, labeller: wordkiln.Model("m.wk"), TypeError, "wordkiln.load"),
])
def test_a_wrong_call_is_named(command, embedding, classifier, call, error, message):
    with pytest.raises(error, match=message):
        call(embedding, classifier)


def test_scores_go_inside_a_nested_object(tmp_path, classifier):
    (tmp_path / "in.jsonl").write_text('{"text": "oak", "meta": {}}\n')
    wordkiln.filter(classifier, tmp_path / "in.jsonl", tmp_path / "out", annotate="topic",
                    annotate_in="meta")
    record = json.loads((tmp_path / "out" / "in.jsonl").read_text())
    assert list(record["meta"]["topic"]) == ["trees"]


def test_a_label_that_fasttext_cannot_name(tmp_path):
    model = wordkiln.train(["rake", "fee"] * 10, ["garden tools", "billing"] * 10,
                           model="classifier", compatible="fasttext", buckets=100)
    with pytest.warns(match="space_as"):
        model.export(tmp_path / "m.bin", "fasttext")
    model.export(tmp_path / "m.bin", "fasttext", space_as="_")
    assert sorted(wordkiln.load(tmp_path / "m.bin").labels) == ["billing", "garden_tools"]
