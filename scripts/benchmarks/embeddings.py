"""Word vectors: speed and quality beside gensim, and how they hold up under load."""

import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from .harness import REPEATS, ROOT, Bench, Benchmark, Run, Table, Word
from .harness import median, require_module, run, run_module
from .word_data import SCORE_COLUMNS, corpus, mean_cells, measure, scores

Name = TypeVar("Name")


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
    ours = [train(bench, settings)[0]]
    output = bench.work / "peer.bin"
    arguments = json.dumps({**settings.gensim_arguments(), "workers": bench.threads})
    peers = {"gensim": (run_module("gensim_word2vec", corpus(bench), output, arguments),
                        scores(bench, output))}
    for binary in bench.word2vec_binaries:
        peers[binary.name] = (run(binary, "-train", corpus(bench), "-output", output, "-binary", 1,
                                  "-threads", bench.threads, *settings.word2vec_flags()),
                              scores(bench, output))
    for _ in range(REPEATS - 1):
        result, model = train(bench, settings)
        ours.append(result)
    rows = {"wordkiln": (median(ours), scores(bench, model)), **peers}
    for name, (result, cells) in rows.items():
        table.add(name, f"{result.seconds:.1f}", f"{result.seconds / median(ours).seconds:.1f}",
                  f"{result.peak_mb:.0f}", *cells)
    return table


def take_turns(bench: Bench, jobs: Mapping[Name, Callable[..., tuple[Run, Path]]],
               repeats: int = REPEATS) -> dict[Name, tuple[Run, list[str]]]:
    """Each job's median run and mean scores, over several seeds. A job takes more flags."""
    runs: dict[Name, list[Run]] = {name: [] for name in jobs}
    measured: dict[Name, list[list[float | None]]] = {name: [] for name in jobs}
    for seed in range(1, repeats + 1):
        for name, job in jobs.items():
            result, model = job("--seed", seed)
            runs[name].append(result)
            measured[name].append(measure(bench, model))
    return {name: (median(runs[name]), mean_cells(measured[name])) for name in jobs}


def compare_flags(bench: Bench, title: str, variants: dict[str, list[Word]],
                  repeats: int = REPEATS) -> Table:
    """Skip-gram under each set of flags, timed against the first."""
    table = Table(f"{title} on {corpus(bench).stem}",
                  ["Run", "Seconds", "Times the first", "Peak MB", *SCORE_COLUMNS])
    results = take_turns(bench, {name: partial(train, bench, Settings(), *flags)
                                 for name, flags in variants.items()}, repeats)
    first, _ = next(iter(results.values()))
    for name, (result, cells) in results.items():
        table.add(name, f"{result.seconds:.1f}", f"{result.seconds / first.seconds:.2f}",
                  f"{result.peak_mb:.0f}", *cells)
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
    return compare_flags(bench, "Threads, decay and determinism of skip-gram", {
        f"{bench.threads} threads": [],
        "1 thread": ["--threads", 1],
        f"{bench.threads} threads, `l2` 1e-9": ["--l2", 1e-9],
        f"Deterministic, {bench.threads} threads": ["--deterministic"],
        "Deterministic, 1 thread": ["--deterministic", "--threads", 1],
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
        }.items()}, repeats=1)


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
    "deterministic": scaling,  # one table answers both
    "stability": stability,
    "large": large,
}
