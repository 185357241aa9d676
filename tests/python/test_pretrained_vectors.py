"""A model2vec folder from Python."""

import pickle

import numpy as np
import pytest
from static_models import SPECIAL, topic_vectors, write_model2vec
from support import TOPICS

import wordkiln

VECTORS = topic_vectors(TOPICS)


@pytest.fixture
def folder(tmp_path):
    table = np.array([np.zeros(16)] * len(SPECIAL) + list(VECTORS.values()), dtype=np.float32)
    return write_model2vec(tmp_path / "static", SPECIAL + list(VECTORS), {"embeddings": table})


def test_it_loads_and_keeps_its_tokenizer_in_a_pickle(folder):
    model = wordkiln.load(folder)
    np.testing.assert_array_equal(model["oak"], VECTORS["oak"])
    for each in (model, pickle.loads(pickle.dumps(model))):
        np.testing.assert_allclose(each.embed(["Öak,sail", ["oak", "sail"]]),
                                   [(VECTORS["oak"] + VECTORS["sail"]) / 2] * 2, atol=1e-6)


def test_a_classifier_knows_words_that_only_the_folder_has(folder):
    pairs = [(word, topic) for topic, words in TOPICS.items() for word in words[:8]]
    model = wordkiln.train(*map(list, zip(*pairs)), pretrained=folder, char_ngrams=0)
    answers = model.predict([words[-1] for words in TOPICS.values()])
    assert [label for [(label, _)] in answers] == list(TOPICS)
