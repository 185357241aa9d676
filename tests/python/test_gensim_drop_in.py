"""wordkiln.gensim, against gensim's own vocabulary, files and scores."""

import copy
import itertools
import math
import pickle
import random

import numpy as np
import pytest
from hypothesis import given, settings, strategies

gensim = pytest.importorskip("gensim")

from gensim.models.callbacks import CallbackAny2Vec  # noqa: E402

from wordkiln.gensim import (FastText, LineSentence, Word2Vec, load_facebook_model,  # noqa: E402
                             save_facebook_model)

SMALL = {"vector_size": 16, "workers": 1, "min_count": 1, "sample": 0}


def topic_sentences(topics="abcd", count=1200, seed=1):
    """The words of a sentence share a first letter, which is their topic."""
    rng = random.Random(seed)
    return [[f"{topic}{rng.randrange(10)}" for _ in range(8)]
            for topic in rng.choices(topics, k=count)]


SENTENCES = topic_sentences()


def make(kind, *args, **arguments):
    return kind(*args, **{**SMALL, **({"bucket": 3000} if kind is FastText else {}), **arguments})


def knows_topics(model, topics="abcd"):
    return all(other[0] == word[0] for word in model.wv.index_to_key if word[0] in topics
               for other, _ in model.wv.most_similar(word, topn=5))


def train_more(model, sentences=SENTENCES, epochs=2, **arguments):
    return model.train(sentences, total_examples=len(sentences), epochs=epochs, **arguments)


class Recorder(CallbackAny2Vec):
    def __init__(self, read):
        self.read, self.seen = read, []

    def on_epoch_end(self, model):
        self.seen.append(self.read(model))


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("arguments", [{}, {"hs": 1, "negative": 0}, {"hs": 1},
                                       {"shrink_windows": False}, {"workers": 2, "sample": 0.01}])
def test_it_learns_the_topics(kind, sg, arguments):
    model = make(kind, SENTENCES, sg=sg, **arguments)
    assert type(model.wv).__module__.startswith("gensim.")
    assert knows_topics(model)
    if model.negative:
        assert model.predict_output_word(["b1", "b2"], topn=1)[0][0][0] == "b"
    if model.hs and kind is Word2Vec:  # gensim's own code walks the tree that was trained
        alike, mixed = model.score([["a1", "a2", "a3"], ["a1", "b2", "c3"]], total_sentences=2)
        assert alike > mixed + 3


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(strategies.lists(strategies.lists(strategies.sampled_from(
    ["a", "b", "a b", "", "\ud800", b"a", None, math.nan, 2.5, ("a", 1), "é", "a\0", "a" * 11,
     "a" * 10 + "b", "a" * 12]))),
    strategies.sampled_from([{}, {"min_count": 2}, {"max_final_vocab": 3}, {"sorted_vocab": 0},
                             {"max_vocab_size": 4}, {"ns_exponent": -1}]))
def test_the_vocabulary_is_gensims(sentences, arguments):
    ours, theirs = (make(kind, **arguments) for kind in (Word2Vec, gensim.models.Word2Vec))
    for model in (ours, theirs):
        model.build_vocab(sentences)
    assert ours.wv.index_to_key == theirs.wv.index_to_key
    assert list(ours.wv.expandos.get("count", [])) == list(theirs.wv.expandos.get("count", []))
    assert ours.cum_table == pytest.approx(theirs.cum_table, abs=1)
    assert (ours.corpus_count, ours.corpus_total_words) == (len(sentences),
                                                            sum(map(len, sentences)))
    if len(ours.wv):
        assert ours.train(sentences, total_words=1, epochs=2)[1] == 2 * ours.corpus_total_words
        assert np.isfinite(ours.wv.vectors).all()


def test_every_form_of_a_corpus_gives_the_same_vectors(tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_text("".join(" ".join(words) + "\n\n" for words in SENTENCES))
    expected = make(Word2Vec, SENTENCES)
    stepwise = make(Word2Vec)
    stepwise.build_vocab(SENTENCES)
    train_more(stepwise, epochs=5)
    for model in (stepwise, make(Word2Vec, corpus_file=str(path)), make(Word2Vec, iter(SENTENCES)),
                  make(Word2Vec, LineSentence(str(path))), make(Word2Vec, np.array(SENTENCES)),
                  make(Word2Vec, LineSentence(str(path), limit=10**6))):
        assert model.wv.index_to_key == expected.wv.index_to_key
        assert model.corpus_count == len(SENTENCES)
        assert np.array_equal(model.wv.vectors, expected.wv.vectors)
    assert not np.array_equal(make(Word2Vec, SENTENCES, seed=2).wv.vectors, expected.wv.vectors)


def test_a_corpus_is_read_again_only_while_it_changes():
    class Walks:
        def __init__(self, seeds):
            self.seeds, self.passes = iter(seeds), 0

        def __iter__(self):
            self.passes += 1
            return iter(topic_sentences(seed=next(self.seeds)))

    fresh, same = Walks(itertools.count()), Walks(itertools.repeat(1))
    assert knows_topics(make(Word2Vec, fresh)) and knows_topics(make(Word2Vec, same))
    assert (fresh.passes, same.passes) == (6, 2)


def test_whole_numbers_are_tokens():
    walks = [[7 + 10 * "abcd".index(word[0]) + int(word[1]) for word in words]
             for words in SENTENCES]
    model = make(Word2Vec, walks, sg=1, hs=1)
    assert set(model.wv.index_to_key) == set(range(7, 47))
    assert all(17 <= node < 27 for node, _ in model.wv.most_similar(20, topn=5))


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_an_update_learns_new_words_and_keeps_the_old(kind):
    model = make(kind, SENTENCES, sg=1)
    words, vectors = list(model.wv.index_to_key), model.wv.vectors.copy()
    more = topic_sentences("ef")
    model.build_vocab(more, update=True)
    train_more(model, more, epochs=5)
    assert model.wv.index_to_key[:40] == words and len(model.wv) == 60
    assert knows_topics(model, "abcdef")
    assert kind is FastText or np.array_equal(model.wv.vectors[:40], vectors)


def test_locked_rows_stay():
    for sg, hs in itertools.product((0, 1), (0, 1)):
        model = make(Word2Vec, sg=sg, hs=hs, negative=5 * (1 - hs), workers=2)
        model.build_vocab(SENTENCES)
        before = model.wv.vectors.copy()
        model.wv.vectors_lockf = np.arange(40, dtype=np.float32) % 2
        train_more(model)
        assert list((model.wv.vectors != before).any(axis=1)) == [False, True] * 20


def test_the_rate_falls_from_alpha_to_min_alpha():
    def distance(start_alpha, end_alpha):
        model = copy.deepcopy(start)
        train_more(model, start_alpha=start_alpha, end_alpha=end_alpha)
        return np.linalg.norm(model.wv.vectors - start.wv.vectors)

    start = make(Word2Vec, sg=1)
    start.build_vocab(SENTENCES)
    steady = distance(1e-5, 1e-5)
    assert distance(2e-5, 2e-5) / steady == pytest.approx(2, rel=0.05)
    assert distance(1e-5, 1e-12) / steady == pytest.approx(0.5, rel=0.1)


def test_fixed_windows_reach_as_far_as_they_say():
    def loss(**arguments):  # with nothing learned, it counts the pairs
        return make(Word2Vec, SENTENCES, sg=1, hs=1, negative=0, window=3, alpha=1e-12,
                    min_alpha=1e-12, compute_loss=True, **arguments).get_latest_training_loss()

    pairs = [2 * sum(8 - distance for distance in range(1, radius + 1)) for radius in (1, 2, 3)]
    assert loss(shrink_windows=False) / loss() == pytest.approx(pairs[2] / np.mean(pairs), rel=0.05)


@pytest.mark.parametrize("sg", [0, 1])
def test_the_loss_is_gensims_sum(sg):
    ours, theirs = (make(kind, SENTENCES, sg=sg, hs=1, negative=0, alpha=1e-9, min_alpha=1e-9,
                         epochs=2, compute_loss=True).get_latest_training_loss()
                    for kind in (Word2Vec, gensim.models.Word2Vec))
    assert ours == pytest.approx(theirs, rel=0.05)


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_callbacks_see_each_epoch(kind):
    recorder = Recorder(lambda model: (model.wv["a1"].copy(), model.get_latest_training_loss()))
    model = make(kind)
    model.build_vocab(SENTENCES)
    assert train_more(model, epochs=3, compute_loss=True, callbacks=[recorder]) == (28800, 28800)
    vectors, losses = zip(*recorder.seen)
    assert len({vector.tobytes() for vector in vectors}) == 3
    assert np.array_equal(vectors[-1], model.wv["a1"])
    assert 0 < losses[2] - losses[1] < losses[0]


def test_exceptions_come_out_as_themselves():
    class Broken:
        def __iter__(self):
            yield SENTENCES[0]
            raise LookupError("in the corpus")

    with pytest.raises(LookupError, match="in the corpus"):
        make(Word2Vec, Broken())
    with pytest.raises(ZeroDivisionError):
        make(Word2Vec, SENTENCES, callbacks=[Recorder(lambda _: 1 / 0)])


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_files_pass_both_ways(kind, tmp_path):
    path, theirs = str(tmp_path / "model"), getattr(gensim.models, kind.__name__)
    model = make(kind, SENTENCES, callbacks=[] if kind is FastText else [
        Recorder(lambda model: model.save(path))])
    model.save(path, sep_limit=100)
    assert b"wordkiln.gensim" not in (tmp_path / "model").read_bytes()
    plain = theirs.load(path)
    assert type(plain) is theirs and np.array_equal(plain.wv.vectors, model.wv.vectors)
    for again in (kind.load(path), pickle.loads(pickle.dumps(model))):
        expected = copy.deepcopy(model)
        train_more(expected)
        train_more(again)
        assert type(again) is kind and np.array_equal(again.wv.vectors, expected.wv.vectors)
    with pytest.raises(ValueError, match="read-only"):
        train_more(kind.load(path, mmap="r"))

    theirs(SENTENCES, **SMALL, **({"bucket": 3000} if kind is FastText else {})).save(path)
    adopted = kind.load(path)
    train_more(adopted)
    assert type(adopted) is kind and knows_topics(adopted)


def test_fasttexts_format_keeps_the_vectors(tmp_path):
    model = make(FastText, SENTENCES)
    save_facebook_model(model, str(tmp_path / "m.bin"))
    loaded = load_facebook_model(str(tmp_path / "m.bin"))
    assert type(loaded) is FastText
    assert np.array_equal(loaded.wv[["a1", "a1x"]], model.wv[["a1", "a1x"]])


@pytest.mark.parametrize("sentences, arguments, error, message", [
    (SENTENCES, {"size": 10}, TypeError, "size"),
    (SENTENCES, {"cbow_mean": 0}, ValueError, "cbow_mean"),
    (SENTENCES, {"negative": 0}, ValueError, "negative"),
    (SENTENCES, {"window": 0}, ValueError, "window"),
    (SENTENCES, {"alpha": math.nan}, ValueError, "alpha"),
    (SENTENCES, {"alpha": 1e6}, ValueError, "alpha"),
    ([["a", "b"], None], {}, TypeError, "not NoneType"),
    ([["a", "b"], math.nan], {}, TypeError, "not float"),
    ([["a", ["b"]]], {}, TypeError, "unhashable"),
    ([], {}, RuntimeError, "vocabulary"),
    ([[], []], {}, RuntimeError, "vocabulary"),
])
def test_bad_input_raises(sentences, arguments, error, message):
    with pytest.raises(error, match=message):
        make(Word2Vec, sentences, **arguments)


@pytest.mark.parametrize("corpus, epochs", [("itertools.repeat([])", 1), ("[words] * 100", 10**5)])
def test_ctrl_c_ends_reading_and_training(script, corpus, epochs):
    assert script(f"""
        import itertools, signal
        from wordkiln.gensim import Word2Vec
        words = list(map(str, range(1000)))
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            Word2Vec({corpus}, epochs={epochs})
        except KeyboardInterrupt:
            print("stopped")
    """) == "stopped\n"


def test_a_model_that_was_tampered_with_is_refused():
    model = make(Word2Vec, SENTENCES, hs=1)
    model.wv.expandos["point"][0][0] = 1000
    with pytest.raises(ValueError, match="row"):
        train_more(model)
    model.syn1neg = model.syn1neg[:3]
    with pytest.raises(RuntimeError, match="syn1neg"):
        train_more(model)
    model.wv.key_to_index["a1"] = 10**9
    with pytest.raises(ValueError, match="key_to_index"):
        train_more(model)
