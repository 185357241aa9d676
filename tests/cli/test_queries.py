"""`neighbors`, `analogy`, `similarity`, `vectors` and `info`."""

import json

import numpy as np
import pytest

from support import TOPICS, memory_limit, skip_if_sanitized
from vector_files import binary_vectors, parse_vectors, random_vectors

ROWS = random_vectors([f"w{i}" for i in range(400)], 6)
UNITS = {word: vector / np.linalg.norm(vector) for word, vector in ROWS.items()}


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model.bin").write_bytes(binary_vectors(ROWS))
    return "model.bin"


def brute_force(plus, minus=(), k=10, among=ROWS):
    direction = sum(UNITS[word] for word in plus) - sum(UNITS[word] for word in minus)
    others = [word for word in among if word not in [*plus, *minus]]
    return sorted(others, key=lambda word: -UNITS[word] @ direction)[:k]


def words_of(answer):
    return [neighbor["word"] for neighbor in answer["neighbors"]]


def table(result):
    return [line.split("\t") for line in result.stdout.splitlines()]


def test_neighbors_print_two_columns_for_one_query_and_three_for_several(wordkiln, model):
    rows = table(wordkiln("neighbors", model, "w1"))
    assert [word for word, _ in rows] == brute_force(["w1"])
    assert float(rows[0][1]) == pytest.approx(UNITS["w1"] @ UNITS[rows[0][0]], abs=1e-5)
    assert wordkiln("similarity", model, "w1", rows[0][0]).stdout[:6] == rows[0][1][:6]
    assert [row[:2] for row in table(wordkiln("neighbors", model, "w1", "w2", "-k", 1))] == [
        [word, *brute_force([word], k=1)] for word in ("w1", "w2")]


def test_analogy_is_neighbors_with_plus_and_minus(wordkiln, model):
    expected = brute_force(["w2", "w3"], ["w1"])
    for arguments, stdin in [(["analogy", model, "w1", "w2", "w3"], ""),
                             (["analogy", model], "w1 w2\tw3\n"),
                             (["neighbors", model, "w2", "--plus", "w3", "--minus", "w1"], ""),
                             (["neighbors", model, "--plus", "w2", "--plus", "w3", "--minus", "w1"],
                              "")]:
        assert list(map(words_of, wordkiln.json(*arguments, "--json", stdin=stdin))) == [expected]
    assert "three words" in wordkiln.error("analogy", model, "w1", "w2", status=2)


def test_all_and_among(wordkiln, model, tmp_path):
    answers = wordkiln.json("neighbors", model, "--all", "-k", 3, "--json")
    assert [answer["query"] for answer in answers] == list(ROWS)
    assert all(words_of(answer) == brute_force([answer["query"]], k=3) for answer in answers[::9])

    (tmp_path / "stock.txt").write_bytes(b"w5\r\n\r\nw9 \r\nw5\r\nsold_out\r\nw300")
    answers = wordkiln.json("neighbors", model, "--all", "--among", "stock.txt", "--json")
    assert list(map(words_of, answers)) == [
        brute_force([word], among=["w5", "w9", "w300"]) for word in ROWS]
    assert "none of its words" in \
        wordkiln.error("neighbors", model, "w1", "--among", "-", stdin="x")


def test_an_unknown_word_is_an_error_as_an_argument_and_a_warning_in_a_stream(wordkiln, embedding):
    assert "did you mean 'violin'" in wordkiln.error("neighbors", embedding, "oak", "violim")
    assert "'qqzx'" in wordkiln.error("similarity", embedding, "oak", "qqzx")
    result = wordkiln("neighbors", embedding, "--json", "-k", 3, stdin="qqzx\noak\n")
    unknown, oak = map(json.loads, result.stdout.splitlines())
    assert "'qqzx'" in result.stderr and unknown["neighbors"] == []
    assert set(words_of(oak)) < set(TOPICS["trees"])


def test_queries_from_a_pipe_are_answered_while_it_stays_open(wordkiln, model):
    with wordkiln.start("neighbors", model, "--json") as process:
        for word in "w1", "w2":
            print(word, file=process.stdin, flush=True)
            assert words_of(json.loads(process.stdout.readline())) == brute_force([word])


def test_queries_go_through_the_tokenizer_of_the_model(wordkiln, corpus):
    wordkiln("train", "-i", corpus, "-o", "m.wk", "--tokenizer", "words", "--epochs", 1)
    assert wordkiln("neighbors", "m.wk", "OAK").stdout == \
        wordkiln("neighbors", "m.wk", "oak").stdout
    lines = wordkiln("vectors", "m.wk", "--sentences",
                     stdin="OAK, Elm\noak elm\n").stdout.split("\n")
    assert lines[0] == lines[1] and float(lines[0].split()[0]) != 0


def test_odd_words_stay_text(wordkiln, tmp_path):
    rows = {"a": [1, 0], 'b\t"': [2, 1], "\x1b[0m": [1, 1], "\udce9": [0, 1]}
    (tmp_path / "odd").write_bytes(binary_vectors(rows))
    assert [row[0] for row in table(wordkiln("neighbors", "odd", "a"))] == [
        'b\\t"', "\\x1B[0m", "\\xE9"]
    assert words_of(wordkiln.json("neighbors", "odd", "a", "--json")[0]) == [
        'b\t"', "\x1b[0m", "\ufffd"]


def test_vectors_of_words_and_of_sentences(wordkiln, model):
    result = wordkiln("vectors", model, stdin="w1 qqzx\n\nw2\n")
    found = parse_vectors(result.stdout)
    assert list(found) == ["w1", "qqzx", "w2"] and "not in the model" in result.stderr
    assert np.allclose(list(found.values()), [ROWS["w1"], np.zeros(6), ROWS["w2"]])

    lines = wordkiln("vectors", model, "--sentences", stdin="w1 qqzx w2\nqqzx\n\n").stdout
    assert np.allclose(np.loadtxt(lines.splitlines()),
                       [(UNITS["w1"] + UNITS["w2"]) / 2, np.zeros(6), np.zeros(6)], atol=1e-6)


@pytest.mark.parametrize("megabytes, status", [(150, 1), (400, 0)])
def test_a_search_ends_under_a_limit_on_address_space(wordkiln, model, megabytes, status):
    skip_if_sanitized()
    wordkiln("neighbors", model, "--all", "--threads", 2, status=status,
             preexec_fn=memory_limit(megabytes))


def test_info_describes_a_model_and_its_config_trains_it_again(wordkiln, embedding, tmp_path):
    info = wordkiln.json("info", embedding, "--json")[0]
    assert [info[key] for key in ("model", "dim", "words", "tokens", "progress")] == [
        "skipgram", 24, 55, 36000, 1]
    assert info["tensors"]["input"]["shape"] == [55, 24] and len(info["history"]) == 5
    (tmp_path / "again.yaml").write_text(wordkiln("info", embedding, "--config").stdout)
    wordkiln("train", "again.yaml", "-o", "again.wk", "--threads", 1)
    assert (tmp_path / "again.wk").read_bytes() == embedding.read_bytes()


def test_info_on_a_file_of_vectors(wordkiln, model):
    info = wordkiln.json("info", model, "--json")[0]
    assert [info[key] for key in ("model", "source_format", "words")] == \
        ["vectors", "word2vec", 400]
    assert "no config" in wordkiln.error("info", model, "--config")


def test_a_newer_format_is_refused_as_such(wordkiln, embedding, tmp_path):
    (tmp_path / "new.wk").write_bytes(
        embedding.read_bytes().replace(b'"format_version": "1"', b'"format_version": "2"'))
    assert "version 2, newer" in wordkiln.error("info", "new.wk")
