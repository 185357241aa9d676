"""Trains word vectors with wordkiln and its peers, under the same settings."""

import functools
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from .harness import REPEATS, Bench, Run, Word, median, require_module, run, run_module
from .word_data import Scores, corpus, mean_scores, measure

LONG_RUN = 40  # seconds
Name = TypeVar("Name")
Job = Callable[..., tuple[Run, Path]]  # takes more flags, and gives the model too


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


def train(bench: Bench, settings: Settings | Path, *flags: Word, text: Path | None = None,
          launcher: Sequence[Word] = (), binary: Path | None = None) -> tuple[Run, Path]:
    """Trains with wordkiln. `flags` override the settings, or the config, and the threads."""
    model = bench.work / "vectors.wk"
    chosen = settings.wordkiln_flags() if isinstance(settings, Settings) else [settings]
    return run(*launcher, binary or bench.binary, "train", *chosen, "-i", text or corpus(bench),
               "-o", model, "--threads", bench.threads, *flags), model


def train_gensim(bench: Bench, settings: Settings, text: Path, seed: int = 1) -> tuple[Run, Path]:
    require_module("gensim")
    output = bench.work / "peer.bin"
    arguments = json.dumps({**settings.gensim_arguments(), "workers": bench.threads, "seed": seed})
    return run_module("gensim_word2vec", text, output, arguments), output


@functools.cache
def gensim_result(bench: Bench, settings: Settings) -> tuple[Run, Scores]:
    """It takes minutes, so benchmarks share it."""
    result, model = train_gensim(bench, settings, corpus(bench))
    return result, measure(bench, model)


def take_turns(bench: Bench, jobs: Mapping[Name, Job],
               repeats: int = REPEATS) -> dict[Name, tuple[Run, Scores]]:
    """Each job's median run and mean scores, over several seeds unless it is long."""
    runs: dict[Name, list[Run]] = {name: [] for name in jobs}
    measured: dict[Name, list[Scores]] = {name: [] for name in jobs}
    for seed in range(1, repeats + 1):
        for name, job in jobs.items():
            if runs[name] and runs[name][0].seconds > LONG_RUN:
                continue
            result, model = job("--seed", seed)
            runs[name].append(result)
            measured[name].append(measure(bench, model))
    return {name: (median(runs[name]), mean_scores(measured[name])) for name in jobs}
