"""Prints the numbers of each query's best documents under BM25. Usage: DOCUMENTS QUERIES K"""

import sys

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

SATURATION = 1.2
LENGTH_SHARE = 0.75

if __name__ == "__main__":
    counter = CountVectorizer(token_pattern=r"\w+", dtype=np.float32)
    with open(sys.argv[1], encoding="utf-8") as lines:
        counts = counter.fit_transform(lines).tocoo()
    holders = np.bincount(counts.col)
    rarity = np.log(1 + (counts.shape[0] - holders + 0.5) / (holders + 0.5))
    lengths = np.bincount(counts.row, counts.data, counts.shape[0])
    damping = SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * lengths / lengths.mean())
    counts.data *= rarity[counts.col] / (counts.data + damping[counts.row])
    weights = counts.T.tocsr()
    k = int(sys.argv[3])
    with open(sys.argv[2], encoding="utf-8") as lines:
        for query in counter.transform(lines):
            scores = (query @ weights).toarray()[0]
            best = np.argpartition(-scores, k)[:k]
            print(best[np.lexsort((best, -scores[best]))].tolist())
