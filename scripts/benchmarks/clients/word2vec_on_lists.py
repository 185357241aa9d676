"""Prints the seconds that a module's `Word2Vec` takes on a list of token lists, on one CPU.

Usage: MODULE CORPUS OUTPUT SETTINGS_AS_JSON
"""

import importlib
import json
import os
import sys
import time

if __name__ == "__main__":
    module, corpus, output, settings = sys.argv[1:]
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    trainer = importlib.import_module(module).Word2Vec
    with open(corpus, encoding="utf-8") as lines:
        sentences = [line.split() for line in lines]
    start = time.perf_counter()
    model = trainer(sentences, workers=1, **json.loads(settings))
    print(time.perf_counter() - start)
    model.wv.save_word2vec_format(output, binary=True)
