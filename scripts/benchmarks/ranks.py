"""One run across MPI ranks."""

import os
import shutil

from .embeddings import Settings, train
from .harness import Bench, Benchmark, Table, Unavailable, Word
from .word_data import SCORE_COLUMNS, corpus, scores


def mpi(bench: Bench) -> Table:
    if not shutil.which("mpirun"):
        raise Unavailable("mpirun is not installed")
    table = Table(f"Skip-gram on {corpus(bench).stem}, in ranks of one thread on this machine",
                  ["Ranks", "Seconds", "Speed-up", *SCORE_COLUMNS])
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    seconds = []
    for ranks in (1, 2, 4):
        launcher: list[Word] = ["mpirun", *as_root, "--oversubscribe", "-np", ranks]
        result, model = train(bench, Settings(), "--threads", 1, launcher=launcher)
        seconds.append(result.seconds)
        table.add(ranks, f"{result.seconds:.1f}", f"{seconds[0] / result.seconds:.2f}",
                  *scores(bench, model))
    return table


BENCHMARKS: dict[str, Benchmark] = {"mpi": mpi}
