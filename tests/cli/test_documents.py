"""Vectors of texts: pooling, sentence pairs, search and NumPy files."""

import csv
import json

import numpy as np
import pytest

from support import TIMEOUT, TOPICS, topic_lines, word_vectors

DOCUMENTS = list(topic_lines(700, seed=5))


def text_vectors(wordkiln, model, texts, *flags):
    printed = wordkiln("vectors", model, "--sentences", *flags, stdin="\n".join(texts) + "\n")
    return np.array([line.split() for line in printed.stdout.splitlines()], float)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def plain_weighted_pooling(vectors, chances, texts):
    words, table = list(vectors), np.array(list(vectors.values()), float)
    weights = 5e-4 / (5e-4 + chances)
    shares = chances * weights / (chances @ weights)
    table -= shares @ table
    variances, axes = np.linalg.eigh(table.T * shares @ table)
    table = table @ (axes / np.sqrt(variances / variances.mean() + 0.25)) @ axes.T
    ids = [[words.index(word) for word in text.split()] for text in texts]
    return np.array([np.average(table[own], axis=0, weights=weights[own]) for own in ids])


def test_weighted_pooling_goes_by_counts_or_else_by_ranks(wordkiln, embedding, corpus):
    vectors = word_vectors(wordkiln, embedding)
    tokens = corpus.read_text().split()
    texts = [text for _, text in DOCUMENTS[:20]]
    by_count = np.array([tokens.count(word) for word in vectors]) / len(tokens)
    by_rank = 1 / np.arange(1, len(vectors) + 1) / (np.log(len(vectors)) + 1)
    for model, chances in ((embedding, by_count), ("vectors.glove", by_rank)):
        np.testing.assert_allclose(text_vectors(wordkiln, model, texts, "--pooling", "weighted"),
                                   plain_weighted_pooling(vectors, chances, texts), atol=2e-3)


def test_weighted_pooling_reads_raw_prose(wordkiln, embedding):
    clean, raw = text_vectors(wordkiln, embedding, ["the oak elm sun", '"The OAK/elm" (sun).'],
                              "--pooling", "weighted")
    np.testing.assert_array_equal(clean, raw)


@pytest.mark.parametrize("pooling", ["mean", "weighted"])
def test_a_text_with_no_known_word_gets_zeros_and_is_counted(wordkiln, embedding, pooling):
    result = wordkiln("vectors", embedding, "--sentences", "--pooling", pooling,
                      stdin="\noak\nzz\n")
    are_zero = [set(line.split()) == {"0"} for line in result.stdout.splitlines()]
    assert are_zero == [True, False, True]
    assert "no known word, and got zeros: 2" in result.stderr


PAIRS = [(f"{a.capitalize()}, \"so\".", b, (4.5 if topic == other else 0.5) + number / 100)
         for number, ((topic, a), (other, b)) in enumerate(zip(DOCUMENTS[:40], DOCUMENTS[40:]))]


def write_table(path, rows, **dialect):
    with path.open("w", newline="") as out:
        csv.writer(out, **dialect).writerows(rows)


PAIR_FORMS = {
    "plain": lambda path: write_table(path, PAIRS),
    "spreadsheet": lambda path: write_table(path, [
        ["My ratings"], [], ["Score", "A", "B", ""],
        *([str(c).replace(".", ","), a, b, ""] for a, b, c in PAIRS)], delimiter=";"),
    "glue": lambda path: write_table(path, [
        ["index", "genre", "year", "sentence1", "sentence2", "score"],
        *([n, "news", 2012, *pair] for n, pair in enumerate(PAIRS))], delimiter="\t"),
    "semeval": lambda path: path.write_text(
        "".join(f"news\t2012\t{n}\t{c}\t\"{a}\t{b}\n" for n, (a, b, c) in enumerate(PAIRS))),
    "jsonl": lambda path: path.write_text("".join(
        json.dumps({"id": n, "score": c, "s1": a, "s2": b}) + "\n"
        for n, (a, b, c) in enumerate(PAIRS))),
}


@pytest.mark.parametrize("form", PAIR_FORMS)
def test_sentence_pairs_are_recognised_and_scored(wordkiln, embedding, tmp_path, form):
    PAIR_FORMS[form](tmp_path / "pairs")
    first, second, ratings = zip(*PAIRS)
    a, b = (unit(text_vectors(wordkiln, embedding, texts, "--pooling", "weighted"))
            for texts in (first, second))
    ranks = [np.argsort(np.argsort(values)) for values in ((a * b).sum(axis=1), ratings)]
    [scores] = wordkiln.json("eval", embedding, "pairs", "--json")
    assert (scores["task"], scores["pairs"], scores["coverage"]) == ("sentence-similarity", 40, 1)
    assert scores["spearman"] == pytest.approx(np.corrcoef(ranks)[0, 1])
    assert scores["pearson"] > 0.8


def test_bad_and_unknown_pairs_are_counted(wordkiln, embedding, tmp_path):
    write_table(tmp_path / "pairs.csv", [*PAIRS, ["zz", "oak", 1], ["oak", "elm", "high"]])
    result = wordkiln("eval", embedding, "pairs.csv", "--json", "--pooling", "mean")
    assert json.loads(result.stdout)["coverage"] == pytest.approx(40 / 41)
    assert "pairs.csv:42: skipped" in result.stderr and "score 0: 1" in result.stderr
    (tmp_path / "prose.txt").write_text("oak elm\n")
    assert "two texts and a rating" in wordkiln.error("eval", embedding, "prose.txt", "--task",
                                                      "sentence-similarity")


def test_valid_task_says_what_the_files_hold(wordkiln, corpus, tmp_path):
    (tmp_path / "pairs.csv").write_text("oak,elm ash,5\noak,sun,1\nharp,oboe,4\n")
    train = ("train", "-i", corpus, "-o", "m.wk", "--epochs", 1, "--valid", "pairs.csv")
    wordkiln(*train, "--valid-task", "sentence-similarity")
    [info] = wordkiln.json("info", "m.wk", "--json")
    assert '"coverage", "value": 1' in json.dumps(info["history"])
    assert "--valid-task" in wordkiln.error(*train, "--valid-task", "lm", status=2)


def test_search_finds_what_plain_code_finds(wordkiln, embedding, tmp_path):
    texts = [text for _, text in DOCUMENTS]
    queries = [text for _, text in topic_lines(400, seed=6)]
    (tmp_path / "docs.txt").write_text("\n".join(texts))
    cosines = (unit(text_vectors(wordkiln, embedding, queries, "--pooling", "weighted"))
               @ unit(text_vectors(wordkiln, embedding, texts, "--pooling", "weighted")).T)
    answers = wordkiln.json("search", embedding, "--docs", "docs.txt", "-k", 3, "--json",
                            stdin="\n".join(queries))
    assert [answer["query"] for answer in answers] == queries
    for row, answer in zip(cosines, answers):
        scores = [result["score"] for result in answer["results"]]
        assert scores == pytest.approx(np.sort(row)[:-4:-1], abs=1e-5)
        assert scores == pytest.approx([row[hit["id"] - 1] for hit in answer["results"]], abs=1e-5)


def test_search_keeps_ids_and_counts_unknown_texts(wordkiln, embedding, tmp_path):
    rows = [{"key": "a\tb", "body": "oak elm"}, {"key": 7, "body": "zz"}, {"key": 8, "body": "sun"}]
    (tmp_path / "docs.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    search = ("search", embedding, "--docs", "docs.jsonl", "--id-field", "key")
    result = wordkiln(*search, "--json", "moon", "qq", "")
    assert [[hit["id"] for hit in json.loads(line)["results"]]
            for line in result.stdout.splitlines()] == [[8, "a\tb"], [], []]
    assert "cannot be found: 1" in result.stderr and "got no answer: 2" in result.stderr
    assert wordkiln(*search, "-k", 1, "oak elm").stdout == "a\\tb\t1.000000\n"
    assert "standard input" in wordkiln.error("search", embedding, "--docs", "-", status=2)


def test_search_answers_a_pipe_that_stays_open(wordkiln, embedding, tmp_path):
    (tmp_path / "docs.txt").write_text("\n".join(" ".join(words) for words in TOPICS.values()))
    with wordkiln.start("search", embedding, "--docs", "docs.txt", "-k", 1) as process:
        for number, words in enumerate(TOPICS.values(), 1):
            print(words[0], file=process.stdin, flush=True)
            assert process.stdout.readline().split("\t")[:2] == [words[0], str(number)]
        process.communicate(timeout=TIMEOUT)


def test_vectors_writes_numpy_arrays(wordkiln, embedding, tmp_path):
    texts = [text for _, text in DOCUMENTS]
    write_table(tmp_path / "docs.csv", [["id", "text"], *enumerate(texts)])
    wordkiln("vectors", embedding, "docs.csv", "--sentences", "--id-field", "id", "-o", "d.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "d.npy"),
                                  text_vectors(wordkiln, embedding, texts).astype(np.float32))
    assert (tmp_path / "d_ids.txt").read_text().split() == [*map(str, range(len(texts)))]
    wordkiln("vectors", embedding, "-o", "w.npy", stdin="sun oak\n")
    assert wordkiln("vectors", "w.npy", stdin="oak").stdout == wordkiln(
        "vectors", embedding, stdin="oak").stdout
    wordkiln("vectors", embedding, "--sentences", "-o", "none.npy")
    assert np.load(tmp_path / "none.npy").shape == (0, 24)
    assert ".npy" in wordkiln.error("vectors", embedding, "-o", "v.txt", status=2)


@pytest.mark.parametrize("order, dtype", [("C", "float32"), ("F", "float64")])
def test_align_to_takes_a_numpy_export(wordkiln, embedding, tmp_path, order, dtype):
    wordkiln("export", embedding, "old.npy", "--format", "npy")
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(24, 24)))[0]
    old = np.array(np.load(tmp_path / "old.npy") @ rotation, dtype, order=order)
    np.save(tmp_path / "old.npy", old)
    wordkiln("export", embedding, "new.npy", "--format", "npy", "--align-to", "old.npy")
    np.testing.assert_allclose(np.load(tmp_path / "new.npy"), old, atol=0.02)


def test_a_numpy_export_lists_a_word_a_line_and_needs_its_list(wordkiln, tmp_path):
    words = ["a\tb", "\\text", " ", "e\x01", "é f"]
    (tmp_path / "odd.jsonl").write_text((json.dumps({"tokens": words}) + "\n") * 5)
    wordkiln("train", "-i", "odd.jsonl", "-o", "odd.wk", "--dim", 4)
    wordkiln("export", "odd.wk", "odd.npy", "--format", "npy")
    lines = (tmp_path / "odd_words.txt").read_text().splitlines()
    assert sorted(lines) == sorted(["a\\tb", "\\text", '" "', "e\\x01", "é f"])
    (tmp_path / "odd_words.txt").write_text("\r\n".join(lines), "utf-8-sig")
    listed = wordkiln.json("neighbors", "odd.npy", "--all", "--json")
    assert [answer["query"] for answer in listed] == lines
    (tmp_path / "odd_words.txt").write_text("a\n")
    assert "5 rows" in wordkiln.error("info", "odd.npy")
    (tmp_path / "odd_words.txt").unlink()
    assert "odd_words.txt" in wordkiln.error("info", "odd.npy")
    np.save(tmp_path / "odd.npy", np.arange(3))
    assert "expected a matrix" in wordkiln.error("info", "odd.npy")


def test_a_document_without_an_id_takes_no_other_s(wordkiln, embedding, tmp_path):
    (tmp_path / "docs.csv").write_text("id,text\na,oak\n,elm\n2,ash\n")
    [answer] = wordkiln.json("search", embedding, "--docs", "docs.csv", "--id-field", "id", "oak",
                             "--json")
    assert sorted(str(hit["id"]) for hit in answer["results"]) == ["", "2", "a"]


def test_an_unrated_first_pair_and_a_total_are_counted_out(wordkiln, embedding, tmp_path):
    (tmp_path / "pairs.csv").write_text(
        "first,second,score\noak elm ash,sail mast hull,\n" + "".join(
            f"oak elm and ash,the harp and {word},{n}\n"
            for n, word in enumerate("sun moon star oak elm".split())) + "Total,,10\n")
    result = wordkiln("eval", embedding, "pairs.csv", "--json")
    assert json.loads(result.stdout)["pairs"] == 5 and "and 1 more" in result.stderr


def test_ids_left_by_an_earlier_run_get_a_warning(wordkiln, tmp_path, embedding):
    (tmp_path / "a.csv").write_text("key,text\n7,oak elm\n")
    run = ("vectors", embedding, "--sentences", "a.csv", "-o", "v.npy")
    assert "earlier run" not in wordkiln(*run, "--id-field", "key").stderr
    assert "v_ids.txt: it is from an earlier run" in wordkiln(*run).stderr
