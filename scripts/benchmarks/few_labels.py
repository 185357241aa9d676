"""Classifiers with few labelled records, or few for each label."""

import json
import random
import statistics
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from .classifiers import PREFIX, data_file, for_peers, megabytes, rate, records, write_queries
from .harness import Bench, Benchmark, Run, Table, Word, require_module, run_module
from .word_data import corpus

STATIC_MODEL = "static-model"
DRAWS = 5
THIN_LABELS = 1500
ALONE: list[Word] = []

Labelled = tuple[list[str], str]


def pretrained(path: Path) -> list[Word]:
    return ["--pretrained", path]


def write_jsonl(path: Path, rows: Iterable[Labelled]) -> Path:
    path.write_text("".join(json.dumps({"text": text, "label": labels[0]}) + "\n"
                            for labels, text in rows))
    return path


def train_and_test(bench: Bench, train: Path, test: Path, *flags: Word) -> tuple[float, Run, Path]:
    model = bench.work / "classifier.wk"
    training = bench.wordkiln("train", "--model", "classifier", "-i", train, "-o", model,
                              "--threads", bench.threads, *flags)
    return 100 * bench.evaluate(model, test)[0]["precision_at_1"], training, model


def with_static_model(bench: Bench) -> Table:
    table = Table("Classifying with a static model",
                  ["Data", "Pretrained", "Precision at 1", "Seconds", "Model MB", "Texts a second"])
    static = bench.data_file(STATIC_MODEL)
    for name in ("banking77", "clinc150"):
        queries = write_queries(bench, for_peers(bench, name, "test"))
        for flags in (ALONE, pretrained(static)):
            precision, training, model = train_and_test(
                bench, data_file(bench, name, "train"), data_file(bench, name, "test"), *flags)
            prediction = bench.wordkiln("predict", model, queries, "--threads", 1,
                                        stdout=bench.work / "answers.txt")
            table.add(name, "yes" if flags else "no", f"{precision:.1f}",
                      f"{training.seconds:.1f}", megabytes(model), rate(prediction))
    return table


def few_records(bench: Bench) -> Table:
    require_module("model2vec")
    table = Table(f"Precision at 1 from few records, as the mean of {DRAWS} draws",
                  ["Data", "Records", "Alone", "With word vectors", "With a static model",
                   "model2vec's classifier"])
    static, words = bench.data_file(STATIC_MODEL), bench.work / "words.wk"
    bench.wordkiln("train", "-i", corpus(bench), "-o", words, "--threads", bench.threads)
    for name in ("banking77", "clinc150", "newsgroups", "imdb"):
        rows = list(records(data_file(bench, name, "train")))
        test = write_jsonl(bench.work / "test.jsonl", records(data_file(bench, name, "test")))
        for size in (200, 1000):
            draws = [write_jsonl(bench.work / f"{seed}.jsonl",
                                 random.Random(seed).sample(rows, size))
                     for seed in range(DRAWS)]
            ours = [[train_and_test(bench, draw, test, *flags)[0] for draw in draws]
                    for flags in (ALONE, pretrained(words), pretrained(static))]
            theirs = [100 * float(share) for share in
                      run_module("model2vec_classifier", static, test, *draws).stdout.split()]
            table.add(name, size, *(f"{statistics.mean(each):.1f}" for each in (*ours, theirs)))
    return table


def thin_set(bench: Bench) -> tuple[Path, Path]:
    """Articles with 1 to 10 paragraphs each to train on, and two more to test."""
    texts = defaultdict(list)
    for [label], text in records(for_peers(bench, "articles", "train")):
        texts[label].append(text)
    rng = random.Random(1)
    train: list[str] = []
    test: list[str] = []
    for label in rng.sample(sorted(name for name in texts if len(texts[name]) >= 12), THIN_LABELS):
        lines = [f"{PREFIX}{label} {text}\n" for text in rng.sample(texts[label], 12)]
        test += lines[:2]
        train += lines[2:2 + rng.randint(1, 10)]
    paths = bench.work / "thin-train.txt", bench.work / "thin-test.txt"
    for path, lines in zip(paths, (train, test)):
        path.write_text("".join(lines))
    return paths


def label_trees(bench: Bench) -> Table:
    require_module("sklearn")
    table = Table("Label trees beside a flat SVM",
                  ["Data", "Program", "Precision at 1", "CPU seconds"])
    cooking = for_peers(bench, "cooking", "train").rename(bench.work / "cooking.txt")
    sets = {"thin": thin_set(bench), "cooking": (cooking, for_peers(bench, "cooking", "test"))}
    for name, (train, test) in sets.items():
        for flags in ((), ("--loss", "hsigmoid")):
            precision, training, _ = train_and_test(bench, train, test, *flags)
            table.add(name, " ".join(("wordkiln", *flags)), f"{precision:.1f}",
                      f"{training.cpu_seconds:.1f}")
        svm = run_module("sklearn_svm", train, test)
        table.add(name, "`LinearSVC`", f"{100 * float(svm.stdout.split()[0]):.1f}",
                  f"{svm.cpu_seconds:.1f}")
    return table


BENCHMARKS: dict[str, Benchmark] = {
    "pretrained": with_static_model,
    "few-labels": few_records,
    "label-trees": label_trees,
}
