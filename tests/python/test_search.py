"""Searching, recommending and doc2vec from Python, against the commands."""

import numpy as np
import pytest

import wordkiln


def test_search_gives_what_the_command_gives(command, embedding, texts, tmp_path):
    embedding.save("m.wk")
    (tmp_path / "docs.txt").write_text("\n".join(texts))
    [printed] = command.json("search", "m.wk", "--docs", "docs.txt", "Oak, elm", "--json")
    expected = [(hit["id"] - 1, pytest.approx(hit["score"])) for hit in printed["results"]]
    index = embedding.index(texts)
    assert len(index) == len(texts)
    assert index.search("Oak, elm") == embedding.search("docs.txt", "Oak, elm") == expected
    with pytest.warns(UserWarning, match="got no answer: 2"):
        assert index.search([None, "Oak, elm", "zz"], k=1) == [[], expected[:1], []]
    vectors = embedding.embed(["Oak, elm", texts[expected[0][0]]], pooling="weighted")
    assert np.prod(vectors / np.linalg.norm(vectors, axis=1)[:, None], axis=0).sum() == (
        pytest.approx(printed["results"][0]["score"], abs=1e-5))


def test_a_table_keeps_its_ids(embedding):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"key": [70, 80], "text": ["oak elm", "sun moon"]})
    assert [key for key, _ in embedding.search(frame, "star", id_field="key")] == [80, 70]


def test_sentence_pairs_may_be_rows(embedding, texts, labels, tmp_path):
    rows = [(texts[n], texts[n + 1], float(labels[n] == labels[n + 1])) for n in range(99)]
    (tmp_path / "pairs.tsv").write_text("".join(f"{a}\t{b}\t{c}\n" for a, b, c in rows))
    expected = embedding.evaluate(tmp_path / "pairs.tsv")["pearson"]
    assert expected > 0.8 and expected != embedding.evaluate(tmp_path / "pairs.tsv",
                                                             pooling="mean")["pearson"]
    for data in (rows, [dict(zip("abc", row)) for row in rows]):
        assert embedding.evaluate(data, task="sentence-similarity")["pearson"] == expected


def test_a_frame_of_events_trains_and_is_answered():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        [(user, (user + step) % 40, pandas.Timestamp("2024-01-01") + pandas.Timedelta(days=step))
         for user in range(400) for step in range(5)], columns=["user", "item", "time"],
    ).sample(frac=1, random_state=1)
    log = {"group_by": "user", "order_by": "time", "text_field": "item"}
    model = wordkiln.train(frame, dim=16, subsample=0, epochs=20, hold_out_last=True, **log)
    assert model.evaluate(frame, hold_out_last=True, k=2, **log)["hit_rate"] > 0.8
    answers = model.recommend(frame, k=3, **log)
    assert list(answers) == list(range(400))
    for same in (model.recommend([7, 8, 9, 10, 11], k=3), model.recommend("7 8 9 10 11", k=3),
                 model.recommend([[1], range(7, 12)], k=3)[1]):
        assert dict(same) == pytest.approx(dict(answers[7]), abs=1e-5)
    assert [item for item, _ in model.recommend([7, 8], among=[30, 9, 8])] == ["9", "30"]
    assert model.neighbors(7, k=1, by="context")[0] == pytest.approx(model.recommend([7], k=1)[0])
    with pytest.warns(UserWarning, match="got the most frequent: 1"):
        assert model.recommend([], k=1) == [(model.words[0], 0)]


def test_doc2vec_keeps_its_documents(command, texts, labels):
    model = wordkiln.train(texts, model="doc2vec", dim=16, subsample=0)
    assert model.documents[:2] == ["1", "2"] and model.document_vectors.shape == (len(texts), 16)
    assert {labels[int(key) - 1] for key, _ in model.neighbors(1, vectors="documents")} == {
        labels[0]}
    model.save("m.wk")
    printed = command("vectors", "m.wk", "--sentences", stdin=texts[0]).stdout
    np.testing.assert_array_equal(model.embed(texts[0]), np.array(printed.split(), np.float32))
    model.export("d.npy", "npy", vectors="documents")
    np.testing.assert_array_equal(np.load("d.npy"), model.document_vectors)
    assert model.info["documents"] == len(texts)


@pytest.mark.parametrize("options", [{}, {"pooling": "mean"}, {"model": "doc2vec"}])
def test_the_embedder_pools_or_infers(texts, labels, options):
    sklearn = pytest.importorskip("sklearn")
    from sklearn.neighbors import KNeighborsClassifier

    from wordkiln.sklearn import Embedder

    embedder = sklearn.clone(Embedder(dim=16, subsample=0, epochs=20, **options))
    vectors = embedder.fit(texts[:300]).transform(texts)
    np.testing.assert_array_equal(
        vectors, embedder.model_.embed(texts, pooling=options.get("pooling", "weighted")))
    nearest = KNeighborsClassifier(metric="cosine").fit(vectors[:300], labels[:300])
    assert nearest.score(vectors[300:], labels[300:]) > 0.95


def test_a_missing_item_leaves_one_history_and_candidates_are_spelt_as_words_are(texts):
    model = wordkiln.train(texts, tokenizer="words", dim=8, subsample=0)
    assert model.recommend(["oak", None, "elm"]) == model.recommend(["oak", "elm"])
    assert [item for item, _ in model.recommend("oak", among=["Sun"])] == ["sun"]


def test_a_table_of_rated_pairs_is_told_its_task(embedding):
    pandas = pytest.importorskip("pandas")
    with pytest.raises(wordkiln.DataError, match='give task="sentence-similarity"'):
        embedding.evaluate(pandas.DataFrame({"a": ["oak elm"], "b": ["ash"], "rating": [4.5]}))
