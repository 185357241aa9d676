"""Queries of word vectors, beside gensim's."""

from .embeddings import Settings, train
from .harness import Bench, Benchmark, Table, require_module, run_module
from .word_data import corpus


def neighbors(bench: Bench) -> Table:
    require_module("gensim")
    k = 50
    _, model = train(bench, Settings())
    vectors, printed = bench.work / "vectors.bin", bench.work / "neighbors.tsv"
    bench.wordkiln("export", model, vectors, "--format", "word2vec")
    ours = bench.wordkiln("neighbors", model, "--all", "-k", k, "--threads", bench.threads,
                          stdout=printed)
    theirs = run_module("gensim_neighbors", vectors, k, stdout=printed)
    table = Table(f"The {k} nearest neighbours of every word of {corpus(bench).stem}",
                  ["Program", "Seconds", "Times wordkiln's", "Peak MB"])
    for name, result in (("wordkiln", ours), ("gensim's `most_similar`", theirs)):
        table.add(name, f"{result.seconds:.1f}", f"{result.seconds / ours.seconds:.1f}",
                  f"{result.peak_mb:.0f}")
    return table


BENCHMARKS: dict[str, Benchmark] = {"neighbors": neighbors}
