"""The Python package: what its kinds of data cost, and the memory of its workers."""

import os
import random
import statistics
from pathlib import Path

import numpy as np

from .classifiers import for_peers
from .harness import REPEATS, Bench, Benchmark, Table, Unavailable, Word, run
from .word_data import corpus, corpus_start

CORPUS_MB = 10
WORKERS = 8
MODEL_BYTES = 500_000_000
DIM = 100


def run_client(bench: Bench, name: str, *arguments: Word) -> list[float]:
    """The numbers that `name`.py in `clients` prints, with the package of this build."""
    build = bench.binary.parent
    if not (build / "python" / "wordkiln").exists():
        raise Unavailable("the Python package is not built; scripts/test builds it")
    printed = run("env", f"PYTHONPATH={build / 'python'}", build / "venv" / "bin" / "python",
                  Path(__file__).parent / "clients" / f"{name}.py", *arguments).stdout
    return [float(number) for number in printed.split()]


def data_forms(bench: Bench) -> Table:
    forms = {"file": "A file", "texts": "A list of texts", "tokens": "A list of token lists",
             "arrow": "An Arrow table"}
    jobs = {f"Skip-gram on {CORPUS_MB} MB": ("skipgram", corpus_start(bench, CORPUS_MB)),
            "A classifier of banking77": ("classifier", for_peers(bench, "banking77", "train"))}
    table = Table("`wordkiln.train` on one thread: the call's seconds, and times the file's",
                  ["Job", *forms.values()])
    for job, (model, path) in jobs.items():
        rounds = [run_client(bench, "train_on", model, path, *forms) for _ in range(REPEATS)]
        seconds = [statistics.median(column) for column in zip(*rounds)]
        table.add(job, *(f"{each:.2f} ({each / seconds[0]:.2f})" for each in seconds))
    return table


def large_vectors(bench: Bench) -> tuple[Path, Path]:
    """A .wk file of random vectors for numbered words, and lines of those words."""
    words, source = MODEL_BYTES // (4 * DIM + 24), bench.work / "large.bin"
    rows = np.random.default_rng(1).standard_normal((1000, DIM), np.float32)
    with source.open("wb") as out:
        out.write(f"{words} {DIM}\n".encode())
        for word in range(words):
            out.write(b"w%d %b\n" % (word, rows[word % len(rows)].tobytes()))
    run_client(bench, "convert", source, bench.work / "large.wk")
    os.remove(source)
    rng, lines = random.Random(1), bench.work / "words.txt"
    lines.write_text("".join(" ".join(f"w{rng.randrange(words)}" for _ in range(20)) + "\n"
                             for _ in range(50_000)))
    return bench.work / "large.wk", lines


def with_labels(bench: Bench, text: Path, labels: int) -> Path:
    """The lines, labelled in turn. Memory does not depend on what a model has learnt."""
    path = bench.work / "labelled.txt"
    with text.open("rb") as lines, path.open("wb") as out:
        out.writelines(b"__label__%d %b" % (n % labels, line) for n, line in enumerate(lines))
    return path


def large_fasttext_classifier(bench: Bench) -> tuple[Path, Path]:
    run("fasttext", "supervised", "-input", with_labels(bench, corpus(bench), 20), "-output",
        bench.work / "classifier", "-epoch", 0, "-wordNgrams", 2, "-minn", 3, "-maxn", 5,
        "-dim", DIM, "-bucket", 1_020_000)
    return bench.work / "classifier.bin", corpus_start(bench, CORPUS_MB)


def large_classifier(bench: Bench) -> tuple[Path, Path]:
    text, model, labels = corpus_start(bench, CORPUS_MB), bench.work / "classifier.wk", 128
    bench.wordkiln("train", "--model", "classifier", "-i", with_labels(bench, text, labels),
                   "-o", model, "--head", "low_rank", "--dim", labels, "--min-count", 1,
                   "--max-features", MODEL_BYTES // (4 * labels + 12), "--epochs", 1, "--lr", 0.1,
                   "--l2", 0, "--dropout", 0, "--loss", "softmax")
    return model, text


def workers(bench: Bench) -> Table:
    jobs = {"fastText's classifier, `predict`": large_fasttext_classifier(bench),
            "Word vectors, `embed`": large_vectors(bench),
            "wordkiln's classifier, `predict`": large_classifier(bench)}
    table = Table(f"{WORKERS} spawned workers with one model, beyond Python's own memory",
                  ["Model and call", "Words", "File, MB", "All workers, MB", "Own MB of each",
                   "KB gained over a million calls"])
    for job, (model, texts) in jobs.items():
        words, total, own, gained = run_client(bench, "workers", model, texts, WORKERS)
        table.add(job, f"{words:,.0f}", f"{model.stat().st_size / 1e6:.0f}", f"{total / 1e6:.0f}",
                  f"{own / 1e6:.0f}", f"{gained / 1e3:.0f}")
    return table


BENCHMARKS: dict[str, Benchmark] = {"python-data": data_forms, "python-workers": workers}
