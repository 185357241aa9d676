"""Prints every word's neighbours by a loop over gensim's most_similar. Usage: VECTORS K"""

import sys

from gensim.models import KeyedVectors

if __name__ == "__main__":
    vectors = KeyedVectors.load_word2vec_format(sys.argv[1], binary=True)
    for word in vectors.index_to_key:
        nearest = vectors.most_similar(word, topn=int(sys.argv[2]))
        print(word, *(f"{other}\t{cosine:.4f}" for other, cosine in nearest), sep="\t")
