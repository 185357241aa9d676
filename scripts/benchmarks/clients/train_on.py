"""Prints the seconds that `train` takes on one thread, for each form of the same data.

Usage: skipgram|classifier FILE FORM...
"""

import sys
import time
from pathlib import Path

import pyarrow

import wordkiln

if __name__ == "__main__":
    model, path, *forms = sys.argv[1:]
    texts = Path(path).read_text(encoding="utf-8").splitlines()
    labels = {}
    if model == "classifier":
        labels["label"] = [text.partition(" ")[0] for text in texts]
        texts = [text.partition(" ")[2] for text in texts]
    data = {"file": [path], "texts": [texts, *labels.values()],
            "tokens": [[text.split() for text in texts], *labels.values()],
            "arrow": [pyarrow.table({"text": texts, **labels})]}
    wordkiln.train(["a b"] * 50)  # the first call also loads OpenBLAS
    for form in forms:
        start = time.perf_counter()
        wordkiln.train(*data[form], model=model, threads=1, progress=False)
        print(time.perf_counter() - start)
