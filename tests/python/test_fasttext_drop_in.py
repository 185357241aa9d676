"""wordkiln.fasttext, against plain NumPy versions of fastText's rules."""

import concurrent.futures
import gzip
import math
import pickle
import random

import numpy as np
import pytest
from hypothesis import given, settings, strategies

import wordkiln.fasttext as fasttext
from wordkiln.fasttext import util

TOPICS = {"__label__fruit": ["apple", "pear", "plum", "cherry", "melón"],
          "__label__tool": ["saw", "drill", "hammer", "chisel", "file"],
          "__label__bird": ["wren", "robin", "crow", "gull", "чайка"]}
SMALL = {"dim": 8, "bucket": 500, "thread": 1, "verbose": 0}


def labelled_lines(count, seed):
    rng = random.Random(seed)
    everything = [word for words in TOPICS.values() for word in words]
    return [" ".join([label, *rng.choices(TOPICS[label], k=2), *rng.choices(everything, k=2)])
            for label in rng.choices(list(TOPICS), k=count)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fasttext")
    for name, count in (("train", 600), ("test", 200)):
        (folder / name).write_text("\n".join(labelled_lines(count, name)) + "\n", encoding="utf-8")
    return folder


def train_classifier(files, **arguments):
    return fasttext.train_supervised(
        files / "train", **{**SMALL, "minn": 2, "maxn": 3, "lr": 0.5, **arguments})


@pytest.fixture(scope="module")
def classifier(files):
    return train_classifier(files)


@pytest.fixture(scope="module")
def vectors(files):
    return fasttext.train_unsupervised(str(files / "train"), t=1, epoch=20, **SMALL)


def fnv(text):
    value = 2166136261
    for byte in text.encode():
        value = ((value ^ (byte - 256 if byte > 127 else byte)) * 16777619) % 2**32
    return value


def plain_subwords(model, word):
    marked = f"<{word}>"
    ngrams = [marked[start:start + length] for start in range(len(marked))
              for length in range(model.minn, model.maxn + 1)
              if start + length <= len(marked) and word != "</s>"]
    own = [word] if word in model.words else []
    return own + ngrams, [*map(model.words.index, own),
                          *(len(model.words) + fnv(ngram) % model.bucket for ngram in ngrams)]


def plain_probabilities(model, line):
    rows = [row for word in [*line.split(), "</s>"] for row in plain_subwords(model, word)[1]]
    scores = np.exp(model.get_output_matrix() @ model.get_input_matrix()[rows].mean(axis=0))
    return dict(zip(model.labels, scores / scores.sum() + 1e-5))


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(strategies.lists(strategies.sampled_from(["saw", "чайка", "plum"])
                        | strategies.text("aeplwó😀", min_size=1), max_size=6).map(" ".join))
def test_predictions_follow_from_the_matrices(classifier, line):
    labels, probabilities = classifier.predict(line, k=-1)
    assert dict(zip(labels, probabilities)) == pytest.approx(
        plain_probabilities(classifier, line), rel=1e-4)
    assert list(probabilities) == sorted(probabilities, reverse=True)
    assert (type(labels), probabilities.dtype) == (tuple, np.float64)
    assert classifier.f.predict(line + "\n", -1, 0.0, "strict") == list(zip(probabilities, labels))


@pytest.mark.parametrize("k, threshold", [(1, 0), (-1, 0), (2, 0.3), (1, 2)])
def test_a_list_gets_the_answers_of_its_lines(classifier, k, threshold):
    lines = labelled_lines(5000, 1)
    labels, probabilities = classifier.predict(lines, k, threshold, threads=3)
    alone = [classifier.predict(line, k, threshold) for line in lines]
    assert labels == [list(best) for best, _ in alone]
    assert [list(row) for row in probabilities] == [list(row) for _, row in alone]
    assert probabilities[0].dtype == np.float32
    assert classifier.f.multilinePredict([line + "\n" for line in lines], k, threshold,
                                         "strict")[0] == labels


def test_a_line_without_a_newline_lacks_the_end_token(classifier):
    assert classifier.f.predict("", 1, 0.0, "strict") == []
    assert classifier.f.multilinePredict(["", "saw\n"], 1, 0.0, "strict")[0] == [
        [], ["__label__tool"]]


def test_threads_share_a_model(classifier):
    texts = [" ".join(labelled_lines(100, seed)) for seed in range(40)]
    expected = [classifier.predict(text)[1][0] for text in texts]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: classifier.predict(text)[1][0], texts)) == expected


def test_odd_texts(classifier):
    assert classifier.predict([]) == ([], [])
    for text in ("saw drill \ud800", "saw drill \udcff", b"saw drill \xff", "saw\0drill"):
        assert classifier.predict(text)[0] == ("__label__tool",)
        assert classifier.predict([text])[0] == [["__label__tool"]]
    for text in (None, math.nan, 3, ("saw",), ["saw", None], [["saw"]]):
        with pytest.raises(TypeError, match="a line must be a str"):
            classifier.predict(text)
    for call in (classifier.predict, classifier.get_sentence_vector, classifier.get_line,
                 lambda text: classifier.predict(["saw", text])):
        with pytest.raises(ValueError, match="one line at a time"):
            call("saw\n")
    with pytest.raises(ValueError, match="k must be"):
        classifier.predict("saw", k=0)
    with pytest.raises(IndexError):
        classifier.get_input_vector(-1)


def test_scores_agree_with_the_predictions(classifier, files):
    words, gold = classifier.get_line(labelled_lines(200, "test"))
    predicted, _ = classifier.predict([" ".join(line) for line in words], k=2)
    assert classifier.test(files / "test", k=2) == (200, *util.test(predicted, gold, k=2))
    assert classifier.test(files / "test")[1] > 0.8
    hits = sum("__label__bird" in best and right == ["__label__bird"]
               for best, right in zip(predicted, gold))
    precision = hits / sum("__label__bird" in best for best in predicted)
    recall = hits / gold.count(["__label__bird"])
    assert classifier.test_label(files / "test", k=2)["__label__bird"] == pytest.approx(
        {"precision": precision, "recall": recall, "f1score": 2 / (1 / precision + 1 / recall)})


def test_the_meter_gives_what_each_threshold_would(classifier, files):
    meter = classifier.get_meter(files / "test")
    scores, gold = meter.score_vs_true("__label__bird")
    points = [(gold[scores >= least].mean(), gold[scores >= least].sum() / gold.sum())
              for least in sorted(set(scores), reverse=True) if least >= scores[gold == 1].min()]
    assert len(scores) == 200
    assert list(zip(*meter.precision_recall_curve("__label__bird"))) == [*points, (1, 0)]
    assert meter.precision_at_recall(0.9, "__label__bird") == max(p for p, r in points if r >= 0.9)
    assert meter.recall_at_precision(0.9, "__label__bird") == max(r for p, r in points if p >= 0.9)
    missed = round(200 * (1 - classifier.test(files / "test")[2]))
    assert sum(classifier.get_meter(files / "test", k=1).score_vs_true(None)[0] == -1) == missed > 0


def test_a_word_is_the_mean_of_its_subwords(vectors):
    matrix = vectors.get_input_matrix()
    assert matrix.shape == (len(vectors.words) + 500, 8)
    for word in ("melón", "melons", "</s>"):
        subwords, rows = vectors.get_subwords(word)
        assert (subwords, list(rows)) == plain_subwords(vectors, word)
        assert vectors[word] == pytest.approx(matrix[rows].mean(axis=0), abs=1e-6)
        assert list(vectors.get_input_vector(rows[-1])) == list(matrix[rows[-1]])
    assert vectors.get_subword_id("<me") == len(vectors.words) + fnv("<me") % 500


def test_neighbours_analogies_and_sentences(vectors):
    unit = {word: vectors[word] / np.linalg.norm(vectors[word]) for word in vectors.words}

    def nearest(query, banned):
        return sorted(set(unit) - banned, key=lambda word: -unit[word] @ query)[:3]

    found = vectors.get_nearest_neighbors("saw", k=3)
    assert [word for _, word in found] == nearest(unit["saw"], {"saw"})
    assert found[0][0] == pytest.approx(unit["saw"] @ unit[found[0][1]], abs=1e-5)
    assert [word for _, word in vectors.get_analogies("saw", "pear", "crow", k=3)] == nearest(
        unit["saw"] - unit["pear"] + unit["crow"], {"saw", "pear", "crow"})
    assert vectors.get_sentence_vector("saw pear") == pytest.approx(
        (unit["saw"] + unit["pear"]) / 2, abs=1e-6)
    with pytest.raises(ValueError, match="supervised"):
        vectors.predict("saw")


def test_a_word_without_a_vector_adds_nothing_to_a_query(files):
    model = train_classifier(files, maxn=0)
    assert model.get_analogies("saw", "axe", "adze") == model.get_nearest_neighbors("saw")
    assert [cosine for cosine, _ in model.get_nearest_neighbors("axe", k=2)] == [0, 0]


def test_no_epochs_turn_vectors_into_a_model(files, tmp_path):
    (tmp_path / "old.vec").write_text("2 2\nsaw 1 2\naxe 3 4\n")
    model = fasttext.train_unsupervised(files / "train", pretrainedVectors=tmp_path / "old.vec",
                                        epoch=0, dim=2, maxn=0, t=1, seed=-1)
    assert (list(model["saw"]), list(model["axe"])) == ([1, 2], [3, 4])


def test_the_dictionary(classifier):
    tokens = " ".join(labelled_lines(600, "train")).split()
    assert dict(zip(*classifier.get_labels(include_freq=True))) == {
        label: tokens.count(label) for label in TOPICS}
    assert dict(zip(*classifier.get_words(include_freq=True)))["saw"] == tokens.count("saw")
    assert classifier.words[classifier.get_word_id("saw")] == "saw"
    assert classifier.labels[classifier.get_label_id("__label__tool")] == "__label__tool"
    assert (classifier.get_word_id("axe"), classifier.get_label_id("__label__x")) == (-1, -1)
    assert "saw" in classifier and "axe" not in classifier
    assert classifier.get_line("__label__x a\t__label__tool b </s> c") == (
        ["a", "b", "</s>"], ["__label__tool"])
    assert fasttext.tokenize(" a\u00a0b\0c\n\nd") == ["a\u00a0b", "c", "</s>", "</s>", "d"]


def test_a_model_survives_a_file_and_a_pickle(classifier, tmp_path):
    classifier.save_model(tmp_path / "m.bin")
    for copy in (fasttext.load_model(tmp_path / "m.bin"), pickle.loads(pickle.dumps(classifier)),
                 fasttext.FastText._FastText(str(tmp_path / "m.bin"))):
        assert copy.f.predict("saw plums\n", -1, 0, "strict") == classifier.f.predict(
            "saw plums\n", -1, 0, "strict")
        assert np.array_equal(copy.get_input_matrix(), classifier.get_input_matrix())
        assert (copy.dim, copy.maxn, copy.loss) == (8, 3, fasttext.FastText.loss_name.softmax)


def test_quantize_with_a_cutoff_and_retraining(files, tmp_path):
    model = train_classifier(files, bucket=2000, wordNgrams=2)
    model.quantize(input=files / "train", cutoff=200, retrain=True, qnorm=True)
    model.save_model(tmp_path / "m.ftz")
    small = fasttext.load_model(tmp_path / "m.ftz")
    assert small.is_quantized() and small.test(files / "test") == model.test(files / "test")
    assert small.test(files / "test")[1] > 0.8
    word = "".join(word for words in TOPICS.values() for word in words)
    subwords, rows = small.get_subwords(word)
    assert 0 < len(rows) < len(subwords) and max(rows) < 200
    assert small[word] == pytest.approx(
        np.mean([small.get_input_vector(row) for row in rows], axis=0), abs=1e-6)
    with pytest.raises(ValueError, match="quantized"):
        small.get_input_matrix()


def test_reduce_model_keeps_what_few_axes_hold(files):
    model = train_classifier(files)
    before = model.test(files / "test")[1]
    assert util.reduce_model(model, 3).get_dimension() == len(model["saw"]) == 3
    assert model.test(files / "test")[1] == pytest.approx(before, abs=0.03)
    with pytest.raises(ValueError, match="rows of one width"):
        model.set_matrices(np.zeros((2, 3)), model.get_output_matrix())


def test_labels_with_another_prefix_and_bytes_that_are_not_utf8(tmp_path):
    (tmp_path / "train").write_bytes(b"#caf\xe9 cr\xe8me\n#tea milk\n" * 50)
    model = fasttext.train_supervised(input=tmp_path / "train", label_prefix="#", **SMALL)
    assert model.predict("milk")[0] == ("#tea",)
    assert model.predict([b"cr\xe8me"], on_unicode_error="replace")[0] == [["#caf\ufffd"]]
    assert "crme" in model.get_words(on_unicode_error="ignore")
    with pytest.raises(UnicodeDecodeError):
        model.predict(b"cr\xe8me")


def test_autotune_keeps_the_arguments_that_were_given(files):
    model = fasttext.train_supervised(files / "train", autotuneValidationFile=files / "test",
                                      autotuneDuration=1, autotuneModelSize="50k", **SMALL)
    assert model.dim == 8 and model.is_quantized() and model.test(files / "test")[1] > 0.8


@pytest.mark.parametrize("train, arguments, error, message", [
    (fasttext.train_supervised, {"epochs": 3}, TypeError, "epochs"),
    (fasttext.train_supervised, {"minCount": 1, "min_count": 1}, TypeError, "multiple values"),
    (fasttext.train_supervised, {"dim": 2.5}, TypeError, "dim: expected int"),
    (fasttext.train_supervised, {"epoch": None}, TypeError, "epoch: expected int"),
    (fasttext.train_supervised, {"epoch": -1}, ValueError, "^epoch: "),
    (fasttext.train_supervised, {"lr": math.nan}, ValueError, "^lr: "),
    (fasttext.train_supervised, {"loss": "hinge"}, ValueError, "hs, ns, softmax, ova"),
    (fasttext.train_supervised, {"autotuneDuration": 1}, ValueError, "no effect"),
    (fasttext.train_supervised, {"autotuneValidationFile": "v", "autotuneMetric": "f1:x"},
     ValueError, "only f1"),
    (fasttext.train_unsupervised, {"loss": "ova"}, ValueError, "ns or hs"),
    (fasttext.train_unsupervised, {"label": "#"}, ValueError, "^label: "),
    (fasttext.train_unsupervised, {"minCount": 10**6}, ValueError, "lower minCount"),
])
def test_an_argument_that_cannot_be_honoured_raises(files, train, arguments, error, message):
    with pytest.raises(error, match=message):
        train(files / "train", **arguments)


def test_a_missing_or_wrong_file_is_a_value_error(classifier, files):
    for call in (fasttext.load_model, fasttext.train_supervised, classifier.test):
        with pytest.raises(ValueError, match="nowhere") as raised:
            call(files / "nowhere")
        assert isinstance(raised.value, FileNotFoundError)
    with pytest.raises(ValueError):
        fasttext.load_model(files / "train")


def test_find_nearest_neighbor_skips_the_banned_rows():
    rows = np.array([[1.0, 0], [3, 0], [2, 0]])
    assert util.find_nearest_neighbor(np.array([1.0, 0]), rows, {1}) == 2
    with pytest.raises(ValueError):
        util.find_nearest_neighbor(np.array([1.0, 0]), rows, {0, 1, 2})


def test_download_model_leaves_a_whole_file_or_none(tmp_path, monkeypatch):
    (tmp_path / "cc.cy.300.bin.gz").write_bytes(gzip.compress(b"vectors"))
    (tmp_path / "cc.ga.300.bin.gz").write_bytes(gzip.compress(b"vectors")[:-4])
    (tmp_path / "here").mkdir()
    monkeypatch.setattr(util, "_VECTORS_URL", tmp_path.as_uri() + "/")
    monkeypatch.chdir(tmp_path / "here")
    assert util.download_model("cy") == util.download_model("cy", "ignore") == "cc.cy.300.bin"
    with pytest.raises(FileExistsError):
        util.download_model("cy")
    with pytest.raises(EOFError):
        util.download_model("ga")
    assert [path.read_bytes() for path in (tmp_path / "here").iterdir()] == [b"vectors"]


def test_a_loaded_model_with_its_own_label_mark_can_be_retrained(files, tmp_path):
    (tmp_path / "train").write_text((files / "train").read_text().replace("__label__", "#"))
    train_classifier(tmp_path, label="#").save_model(tmp_path / "m.bin")
    model = fasttext.load_model(tmp_path / "m.bin")
    model.quantize(tmp_path / "train", retrain=True, cutoff=300)
    assert model.predict("apple pear")[0] == ("#fruit",)


def test_an_emoji_as_java_writes_it_follows_on_unicode_error(tmp_path):
    emoji = b"\xed\xa0\xbd\xed\xb8\x80"
    (tmp_path / "train").write_bytes(b"__label__a %b\n__label__b x\n" % emoji)
    assert emoji.decode(errors="replace") in train_classifier(tmp_path).get_words(
        on_unicode_error="replace")
