"""Prints the neighbours of an even sample of the words by a loop over gensim's most_similar, and
then on standard error the number of all words and the loop's seconds. Usage: VECTORS K SAMPLE"""

import sys
import time

from gensim.models import KeyedVectors

if __name__ == "__main__":
    vectors = KeyedVectors.load_word2vec_format(sys.argv[1], binary=True)
    vectors.fill_norms()
    k, sample = map(int, sys.argv[2:])
    start = time.perf_counter()
    for word in vectors.index_to_key[::max(len(vectors) // sample, 1)]:
        for other, cosine in vectors.most_similar(word, topn=k):
            print(f"{word}\t{other}\t{cosine:.6f}")
    print(len(vectors), time.perf_counter() - start, file=sys.stderr)
