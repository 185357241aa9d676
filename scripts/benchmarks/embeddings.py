"""Word vectors: speed and quality beside gensim, and how they hold up under load."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .harness import ROOT, Bench, Benchmark, Run, Table, Word
from .harness import require_module, run, run_module
from .word_data import SCORE_COLUMNS, corpus, scores


@dataclass(frozen=True)
class Settings:
    """What all programs are told. Each keeps its own default learning rate."""

    model: str = "skipgram"
    hierarchical: bool = False
    dim: int = 100
    window: int = 5
    negatives: int = 5
    subsample: float = 1e-4
    min_count: int = 5
    epochs: int = 5

    def wordkiln_flags(self) -> list[Word]:
        loss: list[Word] = (["--loss", "hsigmoid"] if self.hierarchical
                            else ["--negatives", self.negatives])
        return ["--model", self.model, *loss, "--dim", self.dim, "--window", self.window,
                "--subsample", self.subsample, "--min-count", self.min_count,
                "--epochs", self.epochs]

    def word2vec_flags(self) -> list[Word]:
        return ["-cbow", int(self.model == "cbow"), "-hs", int(self.hierarchical),
                "-negative", 0 if self.hierarchical else self.negatives, "-size", self.dim,
                "-window", self.window, "-sample", self.subsample, "-min-count", self.min_count,
                "-iter", self.epochs]

    def gensim_arguments(self) -> dict[str, float]:
        # gensim's one default rate is too low for CBOW, which gets word2vec's.
        return {"sg": int(self.model == "skipgram"), "hs": int(self.hierarchical),
                "negative": 0 if self.hierarchical else self.negatives, "vector_size": self.dim,
                "window": self.window, "sample": self.subsample, "min_count": self.min_count,
                "epochs": self.epochs, "alpha": 0.05 if self.model == "cbow" else 0.025}


def train(bench: Bench, settings: Settings, *flags: Word, text: Path | None = None,
          launcher: Sequence[Word] = ()) -> tuple[Run, Path]:
    """Trains with wordkiln. `flags` override the settings and the threads."""
    model = bench.work / "vectors.wk"
    return run(*launcher, bench.binary, "train", "-i", text or corpus(bench), "-o", model,
               "--threads", bench.threads, *settings.wordkiln_flags(), *flags), model


def beside_peers(title: str, settings: Settings, bench: Bench) -> Table:
    require_module("gensim")
    table = Table(f"{title} on {corpus(bench).stem}",
                  ["Program", "Seconds", "Times wordkiln's", "Peak MB", *SCORE_COLUMNS])
    ours, model = train(bench, settings)

    def add(name: str, result: Run, vectors: Path) -> None:
        table.add(name, f"{result.seconds:.1f}", f"{result.seconds / ours.seconds:.1f}",
                  f"{result.peak_mb:.0f}", *scores(bench, vectors))
        vectors.unlink()

    add("wordkiln", ours, model)
    output = bench.work / "peer.bin"
    arguments = json.dumps({**settings.gensim_arguments(), "workers": bench.threads})
    add("gensim", run_module("gensim_word2vec", corpus(bench), output, arguments), output)
    for binary in bench.word2vec_binaries:
        add(binary.name, run(binary, "-train", corpus(bench), "-output", output, "-binary", 1,
                             "-threads", bench.threads, *settings.word2vec_flags()), output)
    return table


def compare_flags(bench: Bench, title: str, variants: dict[str, list[Word]]) -> Table:
    """Skip-gram under each set of flags, timed against the first."""
    table = Table(f"{title} on {corpus(bench).stem}",
                  ["Run", "Seconds", "Times the first", "Peak MB", *SCORE_COLUMNS])
    seconds = []
    for name, flags in variants.items():
        result, model = train(bench, Settings(), *flags)
        seconds.append(result.seconds)
        table.add(name, f"{result.seconds:.1f}", f"{result.seconds / seconds[0]:.2f}",
                  f"{result.peak_mb:.0f}", *scores(bench, model))
    return table


def best_vectors(bench: Bench) -> Table:
    table = Table(f"`configs/best-vectors.yaml` on {corpus(bench).stem}",
                  ["Seconds", "Peak MB", *SCORE_COLUMNS])
    model = bench.work / "vectors.wk"
    result = bench.wordkiln("train", ROOT / "configs" / "best-vectors.yaml", "-i", corpus(bench),
                            "-o", model, "--threads", bench.threads)
    table.add(f"{result.seconds:.1f}", f"{result.peak_mb:.0f}", *scores(bench, model))
    return table


def scaling(bench: Bench) -> Table:
    return compare_flags(bench, "Threads and decay, skip-gram", {
        f"{bench.threads} threads": [],
        "1 thread": ["--threads", 1],
        f"{bench.threads} threads, `l2` 1e-9": ["--l2", 1e-9],
    })


def stability(bench: Bench) -> Table:
    return compare_flags(bench, "One epoch of skip-gram with hard settings", {
        name: ["--epochs", 1, *flags.split()] for name, flags in {
            "the usual settings": "",
            "`lr` 0.1": "--lr 0.1",
            "`window` 15, `negatives` 15": "--window 15 --negatives 15",
            "`window` 40, `negatives` 40": "--window 40 --negatives 40",
            "`subsample` 0": "--subsample 0",
            "`hsigmoid`, `window` 20": "--loss hsigmoid --negatives 0 --window 20",
        }.items()})


def deterministic(bench: Bench) -> Table:
    return compare_flags(bench, "Deterministic skip-gram", {
        f"lock-free, {bench.threads} threads": [],
        f"deterministic, {bench.threads} threads": ["--deterministic"],
        "deterministic, 1 thread": ["--deterministic", "--threads", 1],
    })


def large(bench: Bench) -> Table:
    copies = 10
    repeated = bench.work / "repeated.txt"
    with repeated.open("wb") as out:
        for _ in range(copies):
            with corpus(bench).open("rb") as copy:
                shutil.copyfileobj(copy, out)
    table = Table(f"Skip-gram on copies of {corpus(bench).stem}, with the same vocabulary",
                  ["Copies", "Seconds", "Times the first", "Anonymous MB"])
    settings = Settings()
    small, _ = train(bench, settings)
    big, _ = train(bench, replace(settings, min_count=settings.min_count * copies), text=repeated)
    repeated.unlink()
    for count, result in ((1, small), (copies, big)):
        table.add(count, f"{result.seconds:.1f}", f"{result.seconds / small.seconds:.1f}",
                  f"{result.anonymous_mb:.0f}")
    return table


BENCHMARKS: dict[str, Benchmark] = {
    "skipgram": partial(beside_peers, "Skip-gram with negative sampling", Settings()),
    "cbow": partial(beside_peers, "CBOW with negative sampling", Settings(model="cbow")),
    "hsigmoid": partial(beside_peers, "Skip-gram with hierarchical sigmoid",
                        Settings(hierarchical=True)),
    "best-vectors": best_vectors,
    "scaling": scaling,
    "stability": stability,
    "large": large,
    "deterministic": deterministic,
}
