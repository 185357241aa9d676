"""wordkiln.gensim.Doc2Vec, against gensim's own tags, files and inference."""

import pickle

import numpy as np
import pytest

from support import topic_lines

gensim = pytest.importorskip("gensim")

from wordkiln.gensim import Doc2Vec, TaggedDocument  # noqa: E402

SMALL = {"vector_size": 16, "workers": 1, "min_count": 2, "sample": 0, "epochs": 20}
TOPICS, TEXTS = zip(*((topic, line.split()) for topic, line in topic_lines(500)))
DOCUMENTS = [TaggedDocument(words, [number]) for number, words in enumerate(TEXTS[:400])]


def accuracy(model):
    nearest = [model.dv.most_similar([model.infer_vector(words)], topn=1)[0][0]
               for words in TEXTS[400:]]
    return np.mean([TOPICS[row] == topic for row, topic in zip(nearest, TOPICS[400:])])


@pytest.mark.parametrize("losses", [{}, {"hs": 1, "negative": 0}, {"hs": 1}])
@pytest.mark.parametrize("mode", [{"dm": 0}, {"dm": 0, "dbow_words": 1}, {"dm": 1}])
def test_both_packages_infer_well_from_a_saved_model(tmp_path, mode, losses):
    model = Doc2Vec(DOCUMENTS, **SMALL, **mode, **losses)
    floor = 0.3 if mode["dm"] and losses else 0.85  # gensim's own dm gets 0.44 under a tree
    assert accuracy(model) > floor
    model.save(str(tmp_path / "model"))
    theirs = gensim.models.Doc2Vec.load(str(tmp_path / "model"))
    assert type(theirs) is gensim.models.Doc2Vec and accuracy(theirs) > floor
    for again in (Doc2Vec.load(str(tmp_path / "model")), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(again.infer_vector(TEXTS[0]), model.infer_vector(TEXTS[0]))


@pytest.mark.parametrize("dm", [0, 1])
def test_tags_are_gensims_and_survive_empty_documents(dm):
    documents = [TaggedDocument([], ["empty"]), TaggedDocument(["once"], ["rare"]),
                 TaggedDocument(TEXTS[0], []),
                 *(TaggedDocument(words, [*tags, topic])
                   for (words, tags), topic in zip(DOCUMENTS, TOPICS))]
    model, theirs = Doc2Vec(dm=dm, **SMALL), gensim.models.Doc2Vec(dm=dm, **SMALL)
    model.build_vocab(documents)
    theirs.build_vocab(documents)
    assert model.dv.index_to_key == theirs.dv.index_to_key
    assert model.wv.index_to_key == theirs.wv.index_to_key
    assert model.dv.get_vecattr("sky", "word_count") == theirs.dv.get_vecattr("sky", "word_count")
    model.dv.vectors_lockf = np.ones(len(model.dv), np.float32)
    model.dv.vectors_lockf[7] = 0
    model.train(documents, total_examples=model.corpus_count, epochs=20)
    assert [key for key in model.dv.index_to_key
            if (model.dv[key] == theirs.dv[key]).all()] == [7, "empty", "rare"]
    assert TOPICS[model.dv.most_similar("sky", topn=1)[0][0]] == "sky"
    assert not model.infer_vector(["unheard"]).any()


def test_a_file_numbers_its_lines(tmp_path):
    lines = [" ".join(words) for words in TEXTS[:400]]
    lines[3] = ""
    (tmp_path / "corpus.txt").write_text("\n".join(lines))
    assert accuracy(Doc2Vec(corpus_file=str(tmp_path / "corpus.txt"), dm=0, **SMALL)) > 0.85


def test_concatenation_is_left_to_gensim(caplog):
    ours, theirs = (kind(DOCUMENTS, dm_concat=1, **{**SMALL, "epochs": 1})
                    for kind in (Doc2Vec, gensim.models.Doc2Vec))
    np.testing.assert_array_equal(ours.dv.vectors, theirs.dv.vectors)
    assert "trained by gensim" in caplog.text and ours.infer_vector(TEXTS[0]).any()
