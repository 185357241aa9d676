"""Vectors of texts: pooling, search and doc2vec."""

import collections
import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .harness import REPEATS, Bench, Benchmark, Table, median, require_module, run_module
from .word_trainers import Settings, train

K = 10


def read_jsonl(path: Path) -> list[dict[str, str]]:
    with path.open() as lines:
        return [json.loads(line) for line in lines]


def words_of(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def write_lines(path: Path, lines: Sequence[str]) -> Path:
    path.write_text("".join(line + "\n" for line in lines))
    return path


def sentences(bench: Bench) -> Table:
    files = [bench.data_file(f"eval/stsb-{part}.csv") for part in ("dev", "test")]
    _, model = train(bench, Settings())
    bench.wordkiln("export", model, bench.work / "vectors.bin", "--format", "word2vec")
    table = Table("Spearman's ρ on the STS benchmark", ["Vectors", "`--pooling`", "Dev", "Test"])
    for name, path, pooling in (("The model", model, "mean"), ("The model", model, "weighted"),
                                ("Its word2vec file", bench.work / "vectors.bin", "weighted")):
        table.add(name, f"`{pooling}`", *(f"{scores['spearman']:.3f}" for scores
                                          in bench.evaluate(path, *files, "--pooling", pooling)))
    return table


def search(bench: Bench) -> Table:
    path, model = bench.data_file("medquad/pairs.jsonl"), bench.work / "answers.wk"
    pairs = read_jsonl(path)
    asked = range(0, len(pairs), 7)
    queries = write_lines(bench.work / "queries.txt",
                          [" ".join(pairs[row]["question"].split()) for row in asked])
    bench.wordkiln("train", "-i", path, "--text-field", "answer", "-o", model, "--tokenizer",
                   "words", "--epochs", 20, "--window", 10, "--min-count", 1,
                   "--threads", bench.threads)
    table = Table(f"{len(asked):,} questions against medquad's {len(pairs):,} answers",
                  ["Method", f"Mean reciprocal rank at {K}", "Seconds"])

    def add(method: str, found: list[list[int]], seconds: float) -> None:
        ranks = [1 / (own.index(row) + 1) if row in own else 0 for row, own in zip(asked, found)]
        table.add(method, f"{np.mean(ranks):.3f}", f"{seconds:.1f}")

    for pooling in ("weighted", "mean"):
        ours = bench.wordkiln("search", model, "--docs", path, "--text-field", "answer", "--json",
                              "--pooling", pooling, "--threads", bench.threads, stdin=queries)
        add(f"`search --pooling {pooling}`", [[hit["id"] - 1 for hit in json.loads(line)["results"]]
                                              for line in ours.stdout.splitlines()], ours.seconds)
    require_module("sklearn")
    answers = write_lines(bench.work / "answers.txt", [words_of(pair["answer"]) for pair in pairs])
    theirs = run_module("bm25", answers, queries, K)
    add("BM25", [json.loads(line) for line in theirs.stdout.splitlines()], theirs.seconds)
    return table


def vote(known: Path, labels: Sequence[str], new: Path) -> list[str]:
    """The commonest label among each new row's nearest known rows."""
    rows = np.load(known)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    nearest = np.argsort(-np.load(new) @ rows.T, axis=1)[:, :K]
    return [collections.Counter(labels[row] for row in own).most_common(1)[0][0] for own in nearest]


def doc2vec(bench: Bench) -> Table:
    require_module("gensim")
    known, new = (read_jsonl(bench.data_file(f"newsgroups/{part}.jsonl"))[::step]
                  for part, step in (("train", 1), ("test", 4)))
    corpus, texts = (write_lines(bench.work / name, [words_of(post["text"]) for post in posts])
                     for name, posts in (("posts.txt", known), ("new.txt", new)))
    model, trained, inferred = (bench.work / name for name in ("model", "old.npy", "new.npy"))

    def accuracy() -> str:
        votes = vote(trained, [post["label"] for post in known], inferred)
        return f"{np.mean([label == post['label'] for label, post in zip(votes, new)]):.1%}"

    table = Table(f"doc2vec on {len(known):,} posts of newsgroups, and {len(new):,} new ones",
                  ["Program", "Seconds to train", "To infer", f"Vote of the {K} nearest"])
    training = median([bench.wordkiln("train", "--model", "doc2vec", "-i", corpus, "-o", model,
                                      "--threads", bench.threads) for _ in range(REPEATS)])
    inference = median([bench.wordkiln("vectors", model, texts, "--sentences", "-o", inferred,
                                       "--threads", bench.threads) for _ in range(REPEATS)])
    bench.wordkiln("export", model, trained, "--format", "npy", "--vectors", "documents")
    table.add("wordkiln", f"{training.seconds:.2f}", f"{inference.seconds:.2f}", accuracy())
    theirs = run_module("gensim_doc2vec", corpus, texts, trained, inferred, bench.threads)
    table.add("gensim, its calls alone", *(
        f"{seconds:.1f} ({seconds / ours.seconds:.1f} times)"
        for seconds, ours in zip(map(float, theirs.stdout.split()), (training, inference))),
        accuracy())
    return table


BENCHMARKS: dict[str, Benchmark] = {"sentences": sentences, "search": search, "doc2vec": doc2vec}
