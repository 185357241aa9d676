"""`filter` with two steps, beside a Python loop over the `fasttext` package."""

import itertools
import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .harness import Bench, Benchmark, Run, Table, Unavailable, Word, run
from .python_package import run_client

SHARDS = 20
SHARD_BYTES = 50_000_000
TENTH = SHARDS // 10


def documents(bench: Bench, name: str, part: str) -> Iterator[dict[str, str]]:
    with bench.data_file(f"{name}/{part}.jsonl").open() as lines:
        yield from map(json.loads, lines)


def write_shards(bench: Bench) -> None:
    """The first tenth holds nearly every text once, and is also linked into a folder of its own."""
    texts = [row["text"] for name in ("imdb", "newsgroups") for part in ("train", "test")
             for row in documents(bench, name, part)]
    mixed = [text for start in range(100) for text in texts[start::100]]
    numbered = enumerate(itertools.cycle(mixed))
    for folder in "jsonl", "parquet", "jsonl-tenth", "parquet-tenth":
        (bench.work / folder).mkdir()
    for shard in range(SHARDS):
        jsonl, parquet = (bench.work / kind / f"{shard:02}.{kind}" for kind in ("jsonl", "parquet"))
        with jsonl.open("wb") as out:
            while out.tell() < SHARD_BYTES:
                number, text = next(numbered)
                record = {"id": number, "url": f"https://example.org/{number}", "text": text}
                out.write(json.dumps(record).encode() + b"\n")
        run_client(bench, "shards", "convert", jsonl, parquet)
        for path in (jsonl, parquet) if shard < TENTH else ():
            (bench.work / f"{path.parent.name}-tenth" / path.name).hardlink_to(path)


def train_classifier(bench: Bench) -> Path:
    """Of the usual shape for a quality filter: word bigrams, and fastText's default sizes."""
    labelled = bench.work / "reviews.txt"
    rows = sorted(documents(bench, "imdb", "train"), key=lambda row: row["text"][::-1])
    labelled.write_text("".join(
        f"__label__{'good' if int(row['stars']) > 5 else 'bad'} {' '.join(row['text'].split())}\n"
        for row in rows))
    run("fasttext", "supervised", "-input", labelled, "-output", bench.work / "quality",
        "-wordNgrams", 2, "-lr", 1, "-epoch", 3, "-thread", bench.threads, "-verbose", 0)
    return bench.work / "quality.bin"


def two_steps(bench: Bench) -> Table:
    python = bench.binary.parent / "venv" / "bin" / "python"
    if not python.exists() or subprocess.run([python, "-c", "import fasttext"]).returncode != 0:
        raise Unavailable(f"run scripts/test, then {python} -m pip install fasttext")
    steps = [("language", bench.data_file("models/lid.176.ftz").absolute(), "en", 0.65),
             ("quality", train_classifier(bench), "good", 0.8)]
    model_mb = sum(model.stat().st_size for _, model, _, _ in steps) / 2**20
    config = bench.work / "steps.yaml"
    config.write_text(json.dumps({"annotate": True, "steps": [
        dict(zip(("name", "model", "label", "min"), map(str, step))) for step in steps]}))
    write_shards(bench)
    output = bench.work / "kept"

    def fresh(*command: Word) -> Run:
        shutil.rmtree(output, ignore_errors=True)
        return run(*command)

    def ours(folder: str) -> Run:
        return fresh(bench.binary, "filter", config, bench.work / folder, "-o", output, "--threads",
                     bench.threads)

    def theirs(folder: str) -> Run:
        return fresh(python, Path(__file__).parent / "peers" / "fasttext_filter.py",
                     bench.work / folder, output, bench.threads,
                     *map(str, itertools.chain(*steps)))

    table = Table(f"Language, then a classifier, on {SHARDS * SHARD_BYTES / 1e9:.0f} GB",
                  ["Format", "Seconds", "The loop's, scaled from a tenth", "Times wordkiln's",
                   "Peak MB beyond the models", "On a tenth", "Kept of a tenth",
                   "Kept by only one"])
    (bench.work / "nothing").mkdir()
    start_up = theirs("nothing").seconds
    for kind in "jsonl", "parquet":
        loop = theirs(f"{kind}-tenth").seconds
        their_ids = set(run_client(bench, "shards", "ids", output))
        tenth = ours(f"{kind}-tenth")
        our_ids = set(run_client(bench, "shards", "ids", output))
        whole = ours(kind)
        scaled = start_up + (loop - start_up) * SHARDS / TENTH
        table.add(kind, f"{whole.seconds:.1f}", f"{scaled:.0f}", f"{scaled / whole.seconds:.1f}",
                  f"{whole.peak_mb - model_mb:.0f}", f"{tenth.peak_mb - model_mb:.0f}",
                  f"{len(our_ids):,}", len(our_ids ^ their_ids))
    return table


BENCHMARKS: dict[str, Benchmark] = {"filter": two_steps}
