"""`--model regressor`, through the real program."""

import json
import random

import numpy as np
import pytest

from support import Program
from test_report import browse, data_of, needs_browser

EFFECTS = {"superb": 2.0, "good": 1.0, "dull": -1.0, "awful": -2.0}
FILLERS = [f"w{n}" for n in range(40)]
TRAIN = ("train", "--model", "regressor", "--threads", 1, "-o", "m.wk", "-i")


def graded(count, seed=1, noise=0.3):
    """(text, score) pairs. A score is 5 plus the effects of its text's words, and some noise."""
    rng = random.Random(seed)
    for _ in range(count):
        words = rng.sample(list(EFFECTS), 2) + rng.sample(FILLERS, 4)
        rng.shuffle(words)
        yield " ".join(words), 5 + sum(EFFECTS.get(word, 0) for word in words) + rng.gauss(0, noise)


def write(path, rows):
    path.write_text("".join(json.dumps({"text": text, "score": score}) + "\n"
                            for text, score in rows))
    return path


def estimates(wordkiln, model, *source, **options):
    return np.array(wordkiln("predict", model, *source, **options).stdout.split(), float)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("regressor")
    write(folder / "test.jsonl", graded(200, seed=2))
    Program(folder)(*TRAIN, write(folder / "train.jsonl", graded(600)))
    return folder


def test_eval_agrees_with_plain_code_and_finds_the_noise_floor(wordkiln, files):
    guesses = estimates(wordkiln, files / "m.wk", files / "test.jsonl")
    truths = np.array([score for _, score in graded(200, seed=2)])
    [result] = wordkiln.json("eval", files / "m.wk", files / "test.jsonl", "--json")
    ranks = [np.argsort(np.argsort(values)) for values in (guesses, truths)]
    assert (result["task"], result["records"]) == ("regression", 200)
    assert [result[name] for name in ("pearson", "spearman", "rmse", "mae")] == pytest.approx(
        [np.corrcoef(guesses, truths)[0, 1], np.corrcoef(*ranks)[0, 1],
         np.sqrt(np.mean((guesses - truths) ** 2)), np.mean(abs(guesses - truths))], abs=1e-4)
    assert result["rmse"] < 0.45


def test_each_format_gives_the_score_and_explains_it_in_both_directions(wordkiln, files):
    query = ("predict", files / "m.wk", "--id-field", "id", "--explain")
    record = json.dumps({"id": 7, "text": "w1 superb w2 w3 dull w4"})
    [answer] = wordkiln.json(*query, "--format", "jsonl", stdin=record)
    assert answer["id"] == 7 and answer["score"] == pytest.approx(6, abs=0.6)
    first, second = answer["features"][:2]
    assert (first["feature"], second["feature"]) == ("superb", "dull")
    assert first["weight"] > 0 > second["weight"]
    start = ["7", str(answer["score"])]
    assert wordkiln(*query, stdin=record).stdout.split("\t")[:2] == start
    header, row = wordkiln(*query, "--format", "csv", stdin=record).stdout.splitlines()
    assert header == "id,score,features" and row.split(",")[:2] == start


@pytest.mark.parametrize("scale, offset", [(1e-9, 0), (1e12, 0), (-1, 0), (100, 1.7e9)])
def test_the_unit_of_the_scores_does_not_matter(wordkiln, files, tmp_path, scale, offset):
    rows = [(text, scale * score + offset) for text, score in graded(600)]
    wordkiln(*TRAIN, write(tmp_path / "scaled.jsonl", rows))
    scaled = estimates(wordkiln, "m.wk", files / "test.jsonl")
    plain = estimates(wordkiln, files / "m.wk", files / "test.jsonl")
    assert (scaled - offset) / scale == pytest.approx(plain, abs=0.01)


@pytest.mark.parametrize("name, head, line, flags", [
    ("a.csv", "Text,Rating\n", "{text},{score}", ()),
    ("a.csv", "Grades\n\ngrade;text\n", "{comma};{text}", ()),
    ("a.tsv", "", "{text}\t{score}", ("--text-field", 1, "--label-field", 2)),
    ("a.txt", "", "__label__{score} {text}", ()),
    ("a.txt", "", "{score} {text}", ("--label-from", "first_word")),
    ("a.jsonl", "", '{{"text": "{text}", "label": "x", "stars": "{score}"}}', ()),
])
def test_every_layout_trains_the_same_model(wordkiln, files, tmp_path, name, head, line, flags):
    (tmp_path / name).write_text(head + "".join(
        line.format(text=text, score=score, comma=str(score).replace(".", ",")) + "\n"
        for text, score in graded(600)))
    wordkiln(*TRAIN, name, *flags)
    assert (wordkiln("predict", "m.wk", files / "test.jsonl").stdout
            == wordkiln("predict", files / "m.wk", files / "test.jsonl").stdout)


def test_sparse_data_has_real_scores(wordkiln, tmp_path):
    rng = np.random.default_rng(1)
    (tmp_path / "a").write_text("".join(
        f"{3 * a - b:.3f} 1:{a:.3f} 2:{b:.3f}\n" for a, b in rng.random((500, 2))))
    wordkiln(*TRAIN, "a")
    assert wordkiln.json("eval", "m.wk", "a", "--json")[0]["pearson"] > 0.97
    assert len(estimates(wordkiln, "m.wk", "a")) == 500
    assert "--model regressor" in wordkiln.error("train", "--model", "classifier", "-i", "a",
                                                 "-o", "c.wk")


@pytest.mark.parametrize("name, bad", [
    *[("a.jsonl", '{"text": "x"%s}' % rest) for rest in (
        "", ', "score": null', ', "score": NaN', ', "score": "nan"', ', "score": "high"',
        ', "score": true', ', "score": [1, 2]', ', "score": {"a": 1}', ', "score": 1e31')],
    *[("a.csv", "x," + cell) for cell in ("", "NaN", "inf", "N/A", '"1,250"')],
    ("a.txt", "no label"),
])
def test_a_bad_score_names_its_line_or_is_skipped(wordkiln, files, tmp_path, name, bad):
    good = {"a.jsonl": ['{"text": "a", "score": 1}'] * 2 + ['{"text": "b", "score": 2}'],
            "a.csv": ["text,score", "a,1", "b,2"],
            "a.txt": ["__label__1 a", "__label__1 a", "__label__2 b"]}[name]
    (tmp_path / name).write_text("\n".join([*good, bad, good[-1]]) + "\n")
    for command in (TRAIN, ("eval", files / "m.wk")):
        assert f"{name}:4: " in wordkiln.error(*command, name)
        assert "skipped 1 " in wordkiln(*command, name, "--bad-records", "skip").stderr


def test_copies_do_not_make_noise_look_learnable(wordkiln, tmp_path):
    rng = random.Random(1)
    rows = [(text, rng.gauss(0, 1)) for text, _ in graded(300)]
    said = wordkiln(*TRAIN, write(tmp_path / "a.jsonl", rows * 5)).stderr
    assert float(said.split("rmse is ")[1].split()[0]) > 0.9


def test_a_scale_with_ends_bends_the_curve(wordkiln, tmp_path):
    def clipped(seed):
        return [(text, min(max(score, 4), 6)) for text, score in graded(4000, seed, noise=0.1)]

    wordkiln(*TRAIN, write(tmp_path / "a.jsonl", clipped(1)), "--word-ngrams", 1)
    [result] = wordkiln.json("eval", "m.wk", write(tmp_path / "b.jsonl", clipped(2)), "--json")
    assert result["rmse"] < 0.2  # the best straight line leaves 0.35


def test_weights_count_and_no_rate_diverges(wordkiln, tmp_path):
    (tmp_path / "a.csv").write_text("text,score,w\n" + "a,0,3\na,4,1\nb,8,2\n" * 100)
    wordkiln(*TRAIN, "a.csv", "--weight-field", "w")
    assert estimates(wordkiln, "m.wk", stdin="a\nb\n") == pytest.approx([1, 8], abs=0.2)
    wordkiln(*TRAIN, "a.csv", "--lr", 1e6)
    assert all(abs(estimates(wordkiln, "m.wk", stdin="a\nb\n")) < 10)


def test_its_config_trains_it_again_and_init_goes_on_from_it(wordkiln, files, tmp_path):
    (tmp_path / "c.yaml").write_text(wordkiln("info", files / "m.wk", "--config").stdout)
    wordkiln("train", "c.yaml", "-o", "again.wk", "--threads", 1)
    plain = estimates(wordkiln, files / "m.wk", files / "test.jsonl")
    assert estimates(wordkiln, "again.wk", files / "test.jsonl") == pytest.approx(plain, abs=1e-3)
    write(tmp_path / "more.jsonl", [("splendid", 9), ("horrid", 1)])
    wordkiln(*TRAIN, "more.jsonl", "--init", files / "m.wk")
    assert estimates(wordkiln, "m.wk", files / "test.jsonl") == pytest.approx(plain, abs=0.5)
    assert np.subtract(*estimates(wordkiln, "m.wk", stdin="splendid\nhorrid\n")) > 2


@pytest.mark.parametrize("flags", [(), ("--method", "pq"), ("--max-size", "8kB")])
def test_quantize_keeps_the_estimates(wordkiln, files, tmp_path, flags):
    wordkiln("quantize", files / "m.wk", "small.wk", *flags)
    assert (tmp_path / "small.wk").stat().st_size < (files / "m.wk").stat().st_size
    assert wordkiln.json("eval", "small.wk", files / "test.jsonl", "--json")[0]["pearson"] > 0.95


def test_tune_lowers_an_error(wordkiln, files):
    wordkiln.tune_until(4, *TRAIN[1:], files / "train.jsonl", "--metric", "rmse", "--lr", 1e-5,
                        "--valid", files / "test.jsonl")
    assert wordkiln.json("eval", "m.wk", files / "test.jsonl", "--json")[0]["rmse"] < 0.45


@pytest.fixture
def page(wordkiln, files, tmp_path):
    write(tmp_path / "a.jsonl", [*graded(99, seed=2), ("superb good </script><b>", -20)])
    wordkiln("report", files / "m.wk", "a.jsonl", "-o", "r.html")
    return tmp_path / "r.html"


def test_the_report_finds_a_wrong_score(page):
    data = data_of(page)
    parts, errors = data["evaluations"][0]["tables"]
    assert sum(records for _, _, records in parts["rows"]) == 100
    assert (errors["rows"][0][1], errors["rows"][0][3]) == (-20, 100)
    assert (data["labels"]["rows"][0][0], data["labels"]["rows"][-1][0]) == ("superb", "awful")


@needs_browser
def test_the_report_draws(page):
    assert {"Estimates against scores", "Largest errors", "Telling words"} <= set(
        browse(page, 'found.titles = texts("h3");')["titles"])


def test_what_a_regressor_cannot_do_is_refused(wordkiln, files, tmp_path):
    model, data = files / "m.wk", files / "train.jsonl"
    for command in (("predict", model, "-k", 2), ("predict", model, "--format", "fasttext"),
                    ("eval", model, data, "--per-label"), ("vectors", model, "--sentences"),
                    (*TRAIN, data, "--dim", 8), (*TRAIN, data, "--loss", "softmax"),
                    ("train", "--model", "classifier", "-i", data, "-o", "c", "--init", model)):
        wordkiln.error(*command, stdin="x\n", status=2)
    assert "only one score, 3" in wordkiln.error(
        *TRAIN, write(tmp_path / "flat.jsonl", [("a", 3), ("b", 3)]))


def test_a_classifier_of_measurements_points_to_the_regressor(wordkiln, tmp_path):
    def warns(scores):
        rows = [(f"w{n % 7}", score) for n, score in enumerate(scores)]
        return "--model regressor" in wordkiln(
            "train", "--model", "classifier", "-i", write(tmp_path / "a.jsonl", rows), "-o", "c.wk",
            "--epochs", 1).stderr

    assert warns([n % 20 / 10 for n in range(200)]) and warns(range(100, 200))
    assert not warns([n % 60 for n in range(600)]) and not warns([1.0, 2.0, 3.0] * 20)


def test_a_stray_score_is_named(wordkiln, tmp_path):
    rows = list(graded(100))
    assert "warning" not in wordkiln(*TRAIN, write(tmp_path / "a.jsonl", rows)).stderr
    assert "the score 2024 is so far" in wordkiln(
        *TRAIN, write(tmp_path / "a.jsonl", [*rows, ("good", 2024)])).stderr


def test_tiny_and_negative_scores_keep_their_digits(wordkiln, tmp_path):
    (tmp_path / "a.tsv").write_text("text\tscore\n" + "oak elm\t1e-7\nsun moon\t3e-7\n" * 30)
    wordkiln("train", "--model", "regressor", "-i", "a.tsv", "-o", "r.wk")
    (tmp_path / "b.tsv").write_text("text\tscore\noak elm\t2e-6\nsun moon\t2.2e-6\n")
    wordkiln("report", "r.wk", "b.tsv", "-o", "r.html")
    [evaluation] = data_of(tmp_path / "r.html")["evaluations"]
    figures = {metric["name"]: metric["value"] for metric in evaluation["metrics"]}
    assert figures["mae"] == pytest.approx(1.9e-6, rel=0.05)

    (tmp_path / "c.tsv").write_text("text\tscore\noak elm\t-0,125\nsun moon\t+0,125\n")
    assert wordkiln.json("eval", "r.wk", "c.tsv", "--json")[0]["mae"] == pytest.approx(0.125, 1e-3)
    assert "starts only from another" in wordkiln.error(
        "train", "--model", "classifier", "--compatible", "fasttext", "-i", "a.tsv", "-o", "c.wk",
        "--init", "r.wk", status=2)
