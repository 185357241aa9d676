"""One run across MPI ranks, and what its traffic implies for several machines."""

import os
import re
import shutil
from dataclasses import dataclass
from functools import partial

from .harness import Bench, Benchmark, Run, Table, Unavailable
from .word_data import SCORE_COLUMNS, cells, corpus, corpus_start
from .word_trainers import Settings, take_turns, train

# The words that a thread trains in a full round: kChunksPerThread chunks of kChunkWords.
WORDS_PER_ROUND = 64 * 8000
MACHINES = (4, 16, 64)
GIGABITS = (10, 100)


@dataclass(frozen=True)
class Round:
    """What one rank of `ranks` spends on an average round's exchange."""

    ranks: int
    megabytes: float
    seconds: float

    @staticmethod
    def of(result: Run) -> "Round":
        found = re.search(
            r"(\d+) ranks sent about ([\d.]+) MB in (\d+) rounds, which took ([\d.]+)",
            result.stderr)
        assert found, result.stderr
        ranks, megabytes, rounds, seconds = map(float, found.groups())
        return Round(int(ranks), megabytes / rounds, seconds / rounds)

    def megabytes_among(self, ranks: int) -> float:
        """A rank sends the rows that it does not own once, and those that it owns to all others."""
        return self.megabytes * (1 - 1 / ranks) / (1 - 1 / self.ranks)


@dataclass
class WithProjection(Table):
    projection: Table | None = None

    def markdown(self) -> str:
        return super().markdown() + ("\n" + self.projection.markdown() if self.projection else "")


def project(training_seconds: float, exchange: Round) -> Table:
    """The model of docs/long-runs.md."""
    table = Table(
        f"Projection, not a measurement: efficiency if a round trains for "
        f"{1000 * training_seconds:.0f} ms and handles rows for {1000 * exchange.seconds:.1f} ms",
        ["Machines", "MB a round", *(f"{speed} Gbit/s" for speed in GIGABITS)])
    for machines in MACHINES:
        megabytes = exchange.megabytes_among(machines)
        rounds = [training_seconds + exchange.seconds + megabytes * 8e-3 / speed
                  for speed in GIGABITS]
        table.add(machines, f"{megabytes:.1f}",
                  *(f"{training_seconds / seconds:.0%}" for seconds in rounds))
    return table


def mpi(megabytes: int | None, bench: Bench) -> Table:
    if not shutil.which("mpirun"):
        raise Unavailable("mpirun is not installed")
    text = corpus_start(bench, megabytes) if megabytes else corpus(bench)
    table = WithProjection(
        f"Skip-gram on {text.stem}, in ranks of one thread on this machine",
        ["Ranks", "Seconds", "Speed-up", "MB a round", *SCORE_COLUMNS])
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    settings = Settings()
    launcher = ["mpirun", *as_root, "--oversubscribe", "-np"]
    results = take_turns(bench, {
        ranks: partial(train, bench, settings, "--threads", 1, text=text,
                       launcher=[*launcher, ranks])
        for ranks in (1, 2, 4)})
    runs = {ranks: result for ranks, (result, _) in results.items()}
    for ranks, (result, measured) in results.items():
        table.add(ranks, f"{result.seconds:.1f}", f"{runs[1].seconds / result.seconds:.2f}",
                  f"{Round.of(result).megabytes:.1f}" if ranks > 1 else "–",
                  *cells(measured))

    words = int(re.findall(r"read (\d+) words", runs[1].stderr)[0]) * settings.epochs
    # Two ranks, since more may have to share a core.
    table.projection = project(runs[1].seconds * WORDS_PER_ROUND / words, Round.of(runs[2]))
    return table


BENCHMARKS: dict[str, Benchmark] = {"mpi": partial(mpi, None), "mpi-half": partial(mpi, 50)}
