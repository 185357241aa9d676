"""The corpus on which word vectors are trained, and the tests that score them."""

import functools
import gzip
import importlib.util
import re
from pathlib import Path

from .harness import Bench, Unavailable

DICTIONARY = Path("/usr/share/dictd/gcide.dict.dz")
SCORE_COLUMNS = ("Analogies", "WordSim", "MEN")


def gensim_folder() -> Path:
    spec = importlib.util.find_spec("gensim")
    if spec is None or spec.origin is None:
        raise Unavailable("gensim is not installed")
    return Path(spec.origin).parent


@functools.cache
def corpus(bench: Bench) -> Path:
    """wiki100, or else the demo's dictionary as lower-case words that every peer reads alike."""
    if bench.data is not None:
        return bench.data_file("wiki100.txt")
    if not DICTIONARY.exists():
        raise Unavailable("dict-gcide is not installed")
    path = bench.work / "webster.txt"
    # A line at a time: a child's peak memory starts from that of this process.
    with gzip.open(DICTIONARY) as dictionary, path.open("wb") as out:
        for line in dictionary:
            words = re.findall(rb"[a-z]+", line.lower())
            out.write(b" ".join(words) + b" " if line.strip() else b"\n")
    return path


def scores(bench: Bench, model: Path) -> list[str]:
    """A cell for each of SCORE_COLUMNS. Without a data folder, gensim's copies of tests serve."""
    folder = bench.data / "eval" if bench.data else gensim_folder() / "test" / "test_data"
    analogies, *pairs = (folder / name
                         for name in ("questions-words.txt", "wordsim353.tsv", "men.txt"))

    def score(file: Path, metric: str, form: str, *flags: str) -> str:
        value = bench.evaluate(model, file, *flags)[0][metric] if file.exists() else None
        return "–" if value is None else format(value, form)

    return [score(analogies, "accuracy", ".1%", "--restrict-vocab", "30000"),
            *(score(file, "spearman", ".3f") for file in pairs)]
