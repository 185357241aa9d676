"""Next-word models: perplexity beside Kneser-Ney, the losses' speed, and what decay does."""

import json
from pathlib import Path

from .harness import Bench, Benchmark, Run, Table, Word, run, run_module


def train(bench: Bench, *flags: Word) -> tuple[Run, Path]:
    model = bench.work / "lm.wk"
    return bench.wordkiln("train", "--model", "lm", "-i", bench.data_file("lm/train.txt"),
                          "-o", model, "--threads", bench.threads, *flags), model


def perplexity(bench: Bench, model: Path, part: str) -> float:
    return float(bench.evaluate(model, bench.data_file(f"lm/{part}.txt"))[0]["perplexity"])


def beside_kneser_ney(bench: Bench) -> Table:
    table = Table("Next words on lm, with the default options",
                  ["Model", "Seconds", "Peak MB", "Test perplexity", "Times Kneser-Ney's"])
    peer = run_module("kneser_ney", bench.data_file("lm/train.txt"), bench.data_file("lm/test.txt"))

    def add(name: str, result: Run, score: float) -> None:
        table.add(name, f"{result.seconds:.0f}", f"{result.peak_mb:.0f}", f"{score:.1f}",
                  f"{score / float(peer.stdout):.2f}")

    add("Kneser-Ney 5-grams, in NumPy", peer, float(peer.stdout))
    for flags in ("--loss sampled_softmax", "--loss hsigmoid", "--loss hsigmoid --tree huffman"):
        result, model = train(bench, *flags.split())
        add(f"`{flags}`", result, perplexity(bench, model, "test"))
    return table


def losses(bench: Bench) -> Table:
    table = Table("One epoch of each loss on lm",
                  ["Loss", "Seconds", "Times as fast as softmax", "Test perplexity",
                   "Times softmax's"])
    results = []
    for loss in ("softmax", "sampled_softmax", "hsigmoid"):
        result, model = train(bench, "--loss", loss, "--epochs", 1)
        seconds, score = result.seconds, perplexity(bench, model, "test")
        results.append((seconds, score))
        table.add(f"`{loss}`", f"{seconds:.1f}", f"{results[0][0] / seconds:.1f}", f"{score:.1f}",
                  f"{score / results[0][1]:.3f}")
    return table


def decay(bench: Bench) -> Table:
    table = Table("`l2` on lm", ["`l2`", "Seconds", "Last epoch's loss", "Validation perplexity"])
    for l2 in ("0", "3e-6", "auto", "3e-5"):
        result, model = train(bench, "--l2", l2)
        facts = json.loads(bench.wordkiln("info", model, "--json").stdout)
        table.add(l2, f"{result.seconds:.0f}", f"{facts['history'][-1]['loss']:.3f}",
                  f"{perplexity(bench, model, 'valid'):.1f}")
    return table


def updater(bench: Bench) -> Table:
    program = bench.test_program("updater")
    table = Table("Microseconds for a step with `l1` and `l2` that touches 64 rows of 128 weights",
                  ["Rows", "Lazy, the same 10,000 rows in use", "Lazy, all rows in use", "Dense",
                   "Dense over lazy"])
    for rows in (10_000, 1_000_000):
        same, spread, dense = map(float, run(program, rows).stdout.split())
        table.add(f"{rows:,}", f"{same:.1f}", f"{spread:.1f}", f"{dense:,.0f}",
                  f"{dense / spread:,.0f}")
    return table


BENCHMARKS: dict[str, Benchmark] = {
    "lm": beside_kneser_ney,
    "lm-losses": losses,
    "lm-l2": decay,
    "updater": updater,
}
