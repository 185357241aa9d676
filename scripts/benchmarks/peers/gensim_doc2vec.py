"""Trains and infers with gensim's Doc2Vec, on its fastest paths, and prints the seconds of each.

Usage: CORPUS NEW_TEXTS TRAINED_NPY INFERRED_NPY THREADS
"""

import multiprocessing
import sys
import time
from typing import Any

import numpy as np
from gensim.models import Doc2Vec


def infer(line: str) -> Any:
    return model.infer_vector(line.split())


if __name__ == "__main__":
    corpus, new_texts, trained, inferred, threads = sys.argv[1:]
    start = time.perf_counter()
    model = Doc2Vec(corpus_file=corpus, dm=0, vector_size=100, epochs=20, sample=1e-4,
                    workers=int(threads))
    middle = time.perf_counter()
    # Inference holds the GIL for much of its time, so processes are faster than threads.
    with open(new_texts, encoding="utf-8") as lines:
        with multiprocessing.get_context("fork").Pool(int(threads)) as pool:
            vectors = pool.map(infer, lines, chunksize=16)
    print(middle - start, time.perf_counter() - middle)
    np.save(trained, model.dv.vectors)
    np.save(inferred, np.array(vectors))
