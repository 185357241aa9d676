"""Vectors for a graph's nodes, from random walks as in DeepWalk, judged by node classification."""

import collections
import json
import random
import statistics
from pathlib import Path

from .harness import Bench, Benchmark, Table, require_module, run_module
from .word_trainers import Settings, train, train_gensim

WALKS_PER_NODE = 10
WALK_LENGTH = 40


def write_walks(bench: Bench) -> Path:
    neighbours = collections.defaultdict(list)
    with bench.data_file("blogcatalog/edges.tsv").open() as edges:
        for one, other in map(str.split, edges):
            neighbours[one].append(other)
            neighbours[other].append(one)
    chance = random.Random(1)
    path = bench.work / "walks.txt"
    with path.open("w") as out:
        for _ in range(WALKS_PER_NODE):
            for start in chance.sample(sorted(neighbours), len(neighbours)):
                walk = [start]
                while len(walk) < WALK_LENGTH:
                    walk.append(chance.choice(neighbours[walk[-1]]))
                print(*walk, file=out)
    return path


def micro_f1(bench: Bench, model: Path) -> str:
    vectors = bench.work / "nodes.txt"
    bench.wordkiln("export", model, vectors, "--format", "glove")
    labels = bench.data_file("blogcatalog/labels.tsv")
    splits = json.loads(run_module("classify_nodes", vectors, labels).stdout)
    return f"{statistics.mean(splits):.3f}"


def walks(bench: Bench) -> Table:
    require_module("sklearn")
    table = Table("Random walks over blogcatalog", ["Loss", "Program", "Seconds", "Micro-F1"])
    text = write_walks(bench)
    for loss, hierarchical in (("negative_sampling", False), ("hsigmoid", True)):
        settings = Settings(hierarchical=hierarchical)
        for name, (result, model) in (("wordkiln", train(bench, settings, text=text)),
                                      ("gensim", train_gensim(bench, settings, text))):
            table.add(f"`{loss}`", name, f"{result.seconds:.1f}", micro_f1(bench, model))
    return table


BENCHMARKS: dict[str, Benchmark] = {"walks": walks}
