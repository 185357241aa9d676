"""Prints the seconds that a module's `predict` takes on one CPU, and a hash of its labels.

Usage: MODULE MODEL LINES list|single
"""

import importlib
import os
import sys
import time
import zlib
from pathlib import Path

if __name__ == "__main__":
    name, path, texts, way = sys.argv[1:]
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    module = importlib.import_module(name)
    model = module.load(path) if name == "wordkiln" else module.load_model(path)
    lines = Path(texts).read_text(encoding="utf-8").split("\n")[:-1]
    start = time.perf_counter()
    answers = model.predict(lines) if way == "list" else [model.predict(line) for line in lines]
    seconds = time.perf_counter() - start
    if name == "wordkiln":
        labels = ["__label__" + best[0][0] for best in answers]
    else:
        labels = [best[0] for best in (answers[0] if way == "list" else next(zip(*answers)))]
    print(seconds, zlib.crc32(repr(labels).encode()))
