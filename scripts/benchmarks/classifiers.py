"""Classifiers with no options, beside fastText and scikit-learn."""

import csv
import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from .harness import (Bench, Benchmark, Run, Table, Unavailable, Word, require_module, run,
                      run_module)

PREFIX = "__label__"
SUFFIXES = {"banking77": "csv", "clinc150": "jsonl", "cooking": "txt", "goemotions": "txt",
            "bibtex": "txt", "articles": "jsonl", "newsgroups": "jsonl", "imdb": "jsonl"}
FASTTEXT_TUTORIAL: tuple[Word, ...] = ("-lr", 1, "-epoch", 25, "-wordNgrams", 2)
FASTTEXT_TREE: tuple[Word, ...] = ("-lr", 1, "-epoch", 25, "-loss", "hs")
COLUMNS = ["Program", "Precision at 1", "Seconds", "Times wordkiln's", "Peak MB", "Model MB",
           "Calibration error", "Texts a second"]
PREDICTED_TEXTS = 200_000


def data_file(bench: Bench, name: str, part: str) -> Path:
    return bench.data_file(f"{name}/{part}.{SUFFIXES[name]}")


def records(path: Path) -> Iterator[tuple[list[str], str]]:
    """The labels and the text of each record."""
    with open(path, encoding="utf-8", newline="") as lines:
        if path.suffix == ".txt":
            for words in map(str.split, lines):
                yield ([word.removeprefix(PREFIX) for word in words if word.startswith(PREFIX)],
                       " ".join(word for word in words if not word.startswith(PREFIX)))
            return
        for row in csv.DictReader(lines) if path.suffix == ".csv" else map(json.loads, lines):
            text = row.pop("text")
            yield [row["label"]] if "label" in row else list(row.values()), text


def for_peers(bench: Bench, name: str, part: str) -> Path:
    """The data as fastText's tutorial prepares it: lower case, with punctuation split off."""
    path = bench.work / f"{part}-for-peers.txt"
    with open(path, "w", encoding="utf-8") as out:
        for labels, text in records(data_file(bench, name, part)):
            print(*(PREFIX + "_".join(label.split()) for label in labels),
                  *re.findall(r"\w+|[^\w\s]", text.lower()), file=out)
    return path


def write_queries(bench: Bench, test: Path) -> Path:
    texts = [text for _, text in records(test)]
    path = bench.work / "queries.txt"
    path.write_text("".join(texts[i % len(texts)] + "\n" for i in range(PREDICTED_TEXTS)))
    return path


def train(bench: Bench, data: Path) -> tuple[Run, Path]:
    model = bench.work / "classifier.wk"
    return bench.wordkiln("train", "--model", "classifier", "-i", data, "-o", model,
                          "--threads", bench.threads), model


def costs(training: Run, ours: Run) -> list[str]:
    return [f"{training.seconds:.1f}", f"{training.seconds / ours.seconds:.1f}",
            f"{training.peak_mb:.0f}"]


def megabytes(path: Path) -> str:
    return f"{path.stat().st_size / 1e6:.1f}"


def rate(prediction: Run) -> str:
    return f"{PREDICTED_TEXTS / prediction.seconds:,.0f}"


def add_wordkiln(table: Table, bench: Bench, name: str, queries: Path | None) -> Run:
    ours, model = train(bench, data_file(bench, name, "train"))
    [scores] = bench.evaluate(model, data_file(bench, name, "test"))
    speed = queries and rate(bench.wordkiln("predict", model, queries, "--threads", 1,
                                            stdout=bench.work / "answers.txt"))
    table.add("wordkiln", f"{100 * scores['precision_at_1']:.1f}", *costs(ours, ours),
              megabytes(model), f"{scores['calibration_error']:.3f}", speed or "")
    return ours


def beside_peers(name: str, flags: tuple[Word, ...], with_svm: bool, bench: Bench) -> Table:
    if not shutil.which("fasttext"):
        raise Unavailable("fasttext is not installed")
    require_module("sklearn")
    table = Table(f"Classifying {name}", COLUMNS)
    train_file, test_file = (for_peers(bench, name, part) for part in ("train", "test"))
    queries = write_queries(bench, test_file)
    ours = add_wordkiln(table, bench, name, queries)

    model = bench.work / "fasttext.bin"
    theirs = run("fasttext", "supervised", "-input", train_file, "-output", model.with_suffix(""),
                 "-thread", bench.threads, "-verbose", 0, *flags)
    _, _, _, precision, *_ = run("fasttext", "test", model, test_file).stdout.split()
    speed = rate(run("fasttext", "predict-prob", model, queries, stdout=bench.work / "answers.txt"))
    table.add(f"fastText `{' '.join(map(str, flags))}`", f"{100 * float(precision):.1f}",
              *costs(theirs, ours), megabytes(model), "", speed)
    model.unlink()

    if with_svm:
        svm = run_module("sklearn_svm", train_file, test_file)
        share, testing, _ = map(float, svm.stdout.split())
        table.add("scikit-learn's `LinearSVC`", f"{100 * share:.1f}",
                  *costs(replace(svm, seconds=svm.seconds - testing), ours), "", "", "")
    return table


def sparse_data(bench: Bench) -> Table:
    table = Table("Classifying bibtex", COLUMNS)
    add_wordkiln(table, bench, "bibtex", None)
    return table


def ten_times_the_data(bench: Bench) -> Table:
    table = Table("A classifier on ten copies of its data",
                  ["Data", "Copies", "Seconds", "Anonymous MB"])
    for name in ("clinc150", "cooking", "goemotions"):
        for copies in (1, 10):
            path = bench.work / f"copies.{SUFFIXES[name]}"
            path.write_bytes(data_file(bench, name, "train").read_bytes() * copies)
            training, _ = train(bench, path)
            table.add(name, copies, f"{training.seconds:.1f}", f"{training.anonymous_mb:.0f}")
    return table


BENCHMARKS: dict[str, Benchmark] = {
    **{name: partial(beside_peers, name, FASTTEXT_TUTORIAL, True)
       for name in ("banking77", "clinc150", "cooking", "goemotions")},
    "bibtex": sparse_data,
    "articles": partial(beside_peers, "articles", FASTTEXT_TREE, False),
    "large-classifier": ten_times_the_data,
}
