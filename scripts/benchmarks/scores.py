"""Regressors and soft labels with no options, beside scikit-learn's linear models."""

from functools import partial
from pathlib import Path

from .harness import Bench, Benchmark, Table, require_module, run_module

COSTS = ["Seconds", "CPU seconds", "Peak MB"]


def add_wordkiln(table: Table, bench: Bench, kind: str, field: str, metric: str,
                 files: list[Path]) -> None:
    model = bench.work / "scores.wk"
    ours = bench.wordkiln("train", "--model", kind, "-i", files[0], "--label-field", field,
                          "-o", model, "--threads", bench.threads)
    [scores] = bench.evaluate(model, files[1], "--label-field", field)
    table.add("wordkiln", f"{scores[metric]:.3f}", f"{ours.seconds:.1f}",
              f"{ours.cpu_seconds:.1f}", f"{ours.peak_mb:.0f}")


def add_peer(table: Table, title: str, method: str, field: str, files: list[Path]) -> None:
    require_module("sklearn")
    peer = run_module("sklearn_linear", method, field, *files)
    figure, testing, testing_cpu = map(float, peer.stdout.split())
    table.add(title, f"{figure:.3f}", f"{peer.seconds - testing:.1f}",
              f"{peer.cpu_seconds - testing_cpu:.1f}", f"{peer.peak_mb:.0f}")


def files_of(bench: Bench, name: str) -> list[Path]:
    return [bench.data_file(f"{name}/{part}.jsonl") for part in ("train", "test")]


def beside_ridge(name: str, field: str, bench: Bench) -> Table:
    table = Table(f"Predicting the {field} of {name}", ["Program", "Pearson's r", *COSTS])
    add_wordkiln(table, bench, "regressor", field, "pearson", files_of(bench, name))
    add_peer(table, "Ridge regression", "ridge", field, files_of(bench, name))
    return table


def soft_labels(bench: Bench) -> Table:
    table = Table("Learning the votes of movie-votes", ["Program", "Log loss", *COSTS])
    files = files_of(bench, "movie-votes")
    add_wordkiln(table, bench, "classifier", "votes", "log_loss", files)
    add_peer(table, "Logistic regression on the shares", "shares", "votes", files)
    add_peer(table, "Logistic regression on the majority", "majority", "votes", files)
    return table


BENCHMARKS: dict[str, Benchmark] = {
    "emobank": partial(beside_ridge, "emobank", "score"),
    "movie-votes": partial(beside_ridge, "movie-votes", "score"),
    "imdb-stars": partial(beside_ridge, "imdb", "stars"),
    "soft-labels": soft_labels,
}
