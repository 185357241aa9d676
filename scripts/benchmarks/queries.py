"""Queries of word vectors, beside gensim's."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .harness import Bench, Benchmark, Table, Word, require_module, run_module
from .word_data import corpus
from .word_trainers import Settings, train

K = 50
# gensim takes the same time for any word, and minutes for all of them.
SAMPLE = 5000
ALIGNED_WORDS = 10_000


def neighbors(bench: Bench) -> Table:
    require_module("gensim")
    _, model = train(bench, Settings())
    vectors = bench.work / "vectors.bin"
    ours_file, theirs_file = bench.work / "ours.tsv", bench.work / "theirs.tsv"
    bench.wordkiln("export", model, vectors, "--format", "word2vec")
    ours = bench.wordkiln("neighbors", model, "--all", "-k", K, "--threads", bench.threads,
                          stdout=ours_file)
    theirs = run_module("gensim_neighbors", vectors, K, SAMPLE, stdout=theirs_file)

    words, loop_seconds = map(float, theirs.stderr.split()[-2:])
    expected = {tuple(line.split(b"\t")[:2]) for line in theirs_file.read_bytes().splitlines()}
    with ours_file.open("rb") as lines:
        agreed = sum(tuple(line.split(b"\t")[:2]) in expected for line in lines)
    sampled = len(expected) // K
    seconds = theirs.seconds + loop_seconds * (words / sampled - 1)

    table = Table(f"The {K} nearest to each of {corpus(bench).stem}'s {words:,.0f} words",
                  ["Program", "Seconds", "Times wordkiln's", "Peak MB", "Same neighbours"])
    table.add("wordkiln", f"{ours.seconds:.1f}", "1.0", f"{ours.peak_mb:.0f}", "–")
    table.add(f"gensim's `most_similar`, its loop scaled up from {sampled:,} words",
              f"{seconds:.1f}", f"{seconds / ours.seconds:.1f}", f"{theirs.peak_mb:.0f}",
              f"{agreed:,} of {len(expected):,}")
    return table


def unit_vectors(bench: Bench, model: Path, *flags: Word) -> NDArray[np.float32]:
    """Those of the most frequent words."""
    path = bench.work / "vectors.npy"
    bench.wordkiln("export", model, path, "--format", "npy", *flags)
    vectors: NDArray[np.float32] = np.load(path)[:ALIGNED_WORDS]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def alignment(bench: Bench) -> Table:
    old = train(bench, Settings(), "--seed", 1)[1].rename(bench.work / "old.wk")
    _, new = train(bench, Settings(), "--seed", 2)
    table = Table(f"Two seeds on {corpus(bench).stem}",
                  ["Export", f"Mean cosine of the {ALIGNED_WORDS:,} most frequent words"])
    target = unit_vectors(bench, old)
    for name, vectors in (("Plain", unit_vectors(bench, new)),
                          ("`--align-to`", unit_vectors(bench, new, "--align-to", old))):
        table.add(name, f"{(vectors * target).sum(axis=1).mean():.3f}")
    return table


BENCHMARKS: dict[str, Benchmark] = {"neighbors": neighbors, "alignment": alignment}
