"""Has spawned workers load one model and answer every line of a file, and measures their memory.

Prints the model's words; the bytes that the workers and the file's pages add together; the most
that one worker adds on its own; and what a million further calls add to one.
Usage: MODEL LINES WORKERS
"""

import itertools
import multiprocessing
import sys
from pathlib import Path
from typing import Any

import wordkiln

CALLS = 1_000_000


def own_bytes() -> int:
    """Those that belong to no file."""
    return 1024 * int(Path("/proc/self/status").read_text().partition("RssAnon:")[2].split()[0])


def work(path: str, lines: str, calls: int) -> tuple[int, int]:
    texts = Path(lines).read_text(encoding="utf-8").splitlines()
    first_words = [text.partition(" ")[0] for text in texts]
    before = own_bytes()
    model = wordkiln.load(path)
    answer: Any = model.predict if model.labels else model.embed
    for start in range(0, len(texts), 1000):
        answer(texts[start:start + 1000], threads=1)
    answer = model.predict if model.labels else model.__getitem__
    for text in first_words:
        answer(text)
    warm = own_bytes()
    for text in itertools.islice(itertools.cycle(first_words), calls):
        answer(text)
    return warm - before, own_bytes() - warm


if __name__ == "__main__":
    path, lines, count = sys.argv[1:]
    with multiprocessing.get_context("spawn").Pool(int(count), maxtasksperchild=1) as pool:
        tasks = [(path, lines, 0 if worker else CALLS) for worker in range(int(count))]
        own, gained = zip(*pool.starmap(work, tasks, chunksize=1))
    print(len(wordkiln.load(path).words), Path(path).stat().st_size + sum(own), max(own), gained[0])
