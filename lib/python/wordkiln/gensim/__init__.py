"""gensim's trainers: `from wordkiln.gensim import Word2Vec, FastText, Doc2Vec`. It needs gensim 4.

The classes derive from gensim's, which keep the vocabulary and the vectors. Only reading the corpus
and training are wordkiln's.
"""

try:
    from gensim.models.doc2vec import TaggedDocument, TaggedLineDocument
    from gensim.models.fasttext import (FastTextKeyedVectors, load_facebook_vectors,
                                        save_facebook_model)
    from gensim.models.keyedvectors import KeyedVectors
    from gensim.models.word2vec import LineSentence, PathLineSentences, Text8Corpus
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"wordkiln.gensim needs gensim ({error}); pip install gensim",
                              name=error.name) from error

from ._doc2vec import Doc2Vec
from ._models import FastText, Word2Vec, load_facebook_model

__all__ = ["Doc2Vec", "FastText", "FastTextKeyedVectors", "KeyedVectors", "LineSentence",
           "PathLineSentences", "TaggedDocument", "TaggedLineDocument", "Text8Corpus", "Word2Vec",
           "load_facebook_model", "load_facebook_vectors", "save_facebook_model"]
