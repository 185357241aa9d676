"""A classifier with no options on long texts, beside a linear SVM on words and bigrams."""

import json
from functools import partial
from pathlib import Path

from .classifiers import PREFIX, train
from .harness import Bench, Benchmark, Table, require_module, run_module


def as_lines(bench: Bench, path: Path) -> Path:
    lines = bench.work / f"{path.stem}-for-peers.txt"
    with open(path, encoding="utf-8") as rows, open(lines, "w", encoding="utf-8") as out:
        for row in map(json.loads, rows):
            print(PREFIX + row["label"], *row["text"].split(), file=out)
    return lines


def beside_svm(name: str, bench: Bench) -> Table:
    require_module("sklearn")
    table = Table(f"Classifying {name}", ["Program", "Precision at 1", "CPU seconds", "Peak MB"])
    files = [bench.data_file(f"{name}/{part}.jsonl") for part in ("train", "test")]
    ours, model = train(bench, files[0])
    [scores] = bench.evaluate(model, files[1])
    table.add("wordkiln", f"{100 * scores['precision_at_1']:.1f}", f"{ours.cpu_seconds:.1f}",
              f"{ours.peak_mb:.0f}")
    svm = run_module("sklearn_svm", *(as_lines(bench, path) for path in files), "words")
    share, _, testing = map(float, svm.stdout.split())
    table.add("scikit-learn's `LinearSVC`", f"{100 * share:.1f}",
              f"{svm.cpu_seconds - testing:.1f}", f"{svm.peak_mb:.0f}")
    return table


BENCHMARKS: dict[str, Benchmark] = {name: partial(beside_svm, name)
                                    for name in ("imdb", "newsgroups")}
