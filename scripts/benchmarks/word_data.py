"""The corpus on which word vectors are trained, and the tests that score them."""

import functools
import gzip
import itertools
import re
import statistics
from pathlib import Path

from .harness import Bench, Unavailable, run

DICTIONARY = Path("/usr/share/dictd/gcide.dict.dz")
SCORE_COLUMNS = ("Analogies", "WordSim", "SimLex", "MEN")
Scores = list[float | None]  # one for each of SCORE_COLUMNS

# Model-labelled pairs, which give a few hundred analogies to a run without a data folder.
RELATIONS = {
    "gender": "man:woman king:queen father:mother son:daughter brother:sister boy:girl "
    "husband:wife he:she his:her prince:princess",
    "plural": "bird:birds horse:horses tree:trees ship:ships child:children foot:feet "
    "tooth:teeth eye:eyes word:words plant:plants",
    "comparative": "great:greater small:smaller large:larger high:higher low:lower long:longer "
    "good:better bad:worse",
    "past": "go:went take:took give:gave see:saw come:came speak:spoke know:knew fall:fell",
    "adjective": "france:french england:english spain:spanish italy:italian greece:greek "
    "china:chinese egypt:egyptian germany:german",
}


def write_analogies(folder: Path) -> Path:
    with (folder / "questions-words.txt").open("w") as out:
        for relation, pairs in RELATIONS.items():
            print(":", relation, file=out)
            for question in itertools.permutations(pairs.split(), 2):
                print(" ".join(question).replace(":", " "), file=out)
    return folder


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


@functools.cache
def corpus_start(bench: Bench, megabytes: int) -> Path:
    path = bench.work / f"first-{megabytes}MB.txt"
    run("head", "-c", megabytes * 1_000_000, corpus(bench), stdout=path)
    return path


def measure(bench: Bench, model: Path) -> Scores:
    folder = bench.data / "eval" if bench.data else write_analogies(bench.work)
    analogies, *pairs = (folder / name for name in (
        "questions-words.txt", "wordsim353.tsv", "simlex999.txt", "men.txt"))

    def score(file: Path, metric: str, *flags: str) -> float | None:
        return bench.evaluate(model, file, *flags)[0][metric] if file.exists() else None

    return [score(analogies, "accuracy", "--restrict-vocab", "30000"),
            *(score(file, "spearman") for file in pairs)]


def mean_scores(models: list[Scores]) -> Scores:
    columns = ([score for score in column if score is not None] for column in zip(*models))
    return [statistics.mean(column) if column else None for column in columns]


def cells(measured: Scores) -> list[str]:
    return ["–" if score is None else format(score, form)
            for score, form in zip(measured, (".1%", ".3f", ".3f", ".3f"))]


def scores(bench: Bench, model: Path) -> list[str]:
    return cells(measure(bench, model))
