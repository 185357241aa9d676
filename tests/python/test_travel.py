"""Models in pickles and in other processes."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import wordkiln
from support import ROOT

RELEASED = sorted((ROOT / "tests/data/format-1").glob("*.wk"))


@pytest.fixture
def fasttext_file(tmp_path, texts, labels):
    model = wordkiln.train(texts, labels, compatible="fasttext", word_ngrams=2, buckets=2000)
    model.quantize(tmp_path / "m.ftz", keep=500)
    return tmp_path / "m.ftz"


def answers(model):
    if model.labels or model.info["model"] == "lm":
        return model.predict(["oak elm", "the sun"], k=3)
    return model.vectors.tolist()


def test_a_pickle_needs_no_file(tmp_path, fasttext_file, classifier, embedding):
    embedding.export(tmp_path / "v.txt", "glove")
    assert RELEASED
    for original in (*RELEASED, fasttext_file, tmp_path / "v.txt"):
        path = tmp_path / "copy"
        path.write_bytes(original.read_bytes())
        model = wordkiln.load(path)
        expected, pickled = answers(model), pickle.dumps(model)
        classifier.save(path)
        assert answers(pickle.loads(pickled)) == expected
        path.unlink()
        assert answers(pickle.loads(pickle.dumps(pickle.loads(pickled)))) == expected
    assert answers(pickle.loads(pickle.dumps(classifier))) == answers(copy.deepcopy(classifier))


def test_a_pickle_maps_the_file_while_that_is_unchanged(tmp_path, embedding):
    embedding.save(tmp_path / "m.wk")
    pickled = pickle.dumps(wordkiln.load(tmp_path / "m.wk"))
    assert str(tmp_path) not in Path("/proc/self/maps").read_text()
    model = pickle.loads(pickled)
    assert str(tmp_path) in Path("/proc/self/maps").read_text()
    assert np.array_equal(model.vectors, embedding.vectors)


def test_a_damaged_pickle_is_refused(classifier):
    pickled = bytearray(pickle.dumps(classifier))
    pickled[len(pickled) // 2] ^= 1
    with pytest.raises(wordkiln.DataError, match="damaged"):
        pickle.loads(pickled)


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_predict_and_train(script, fasttext_file, method):
    assert script("""
        import multiprocessing, sys, wordkiln

        def work(model):
            own = wordkiln.train(["a b c"] * 50, dim=4, subsample=0)
            return (model.predict(["oak elm"] * 99)[-1], len(own.neighbors("a")),
                    open("/proc/self/maps").read().count("m.ftz") > 0)

        if __name__ == "__main__":
            models = [wordkiln.load(sys.argv[1]), wordkiln.train(["oak", "sun"], ["a", "b"])]
            expected = [work(model)[:2] for model in models]
            with multiprocessing.get_context(sys.argv[2]).Pool(2) as pool:
                found = pool.map(work, models)
            print([result[:2] for result in found] == expected, found[0][2])
    """, fasttext_file, method) == "True True\n"


def test_calls_keep_no_memory(script):
    grown = script("""
        import wordkiln

        def resident_pages():
            return int(open("/proc/self/statm").read().split()[1])

        def work(calls):
            for n in range(calls):
                labeller.predict(f"a {n} \\udcff", 2), vectors["a"], vectors.similarity("a", "b")
                if n % 100 == 0:
                    labeller.predict_proba(["a"] * 999), vectors.embed(iter(["a"] * 999))

        labeller = wordkiln.train(["a b", "c d"], ["x", "y"])
        vectors = wordkiln.train(["a b c"] * 50, subsample=0)
        work(20_000)
        before = resident_pages()
        work(100_000)
        print(resident_pages() - before)
    """)
    assert int(grown) < 500  # a float lost in each call would be more
