"""What a pipeline does today: a loop over the `fasttext` package, with a shard for each worker.

Usage: fasttext_filter.py INPUT OUTPUT WORKERS (NAME MODEL LABEL MIN)...
"""

import json
import multiprocessing
import sys
from pathlib import Path

import fasttext
import pyarrow as pa
import pyarrow.parquet as pq

SOURCE, TARGET, WORKERS = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
STEPS = [(name, fasttext.load_model(model), f"__label__{label}", float(least))
         for name, model, label, least in zip(*[iter(sys.argv[4:])] * 4)]


def scores_of(text: str) -> dict[str, float] | None:
    """None if it fails a step. `model.f` is the package's quickest call, and works with NumPy 2."""
    line = text.replace("\n", " ") + "\n"
    scores = {}
    for name, model, label, least in STEPS:
        likely = {found: score for score, found in model.f.predict(line, -1, least, "strict")}
        if label not in likely:
            return None
        scores[name] = likely[label]
    return scores


def filter_jsonl(path: Path) -> None:
    with path.open() as lines, (TARGET / path.name).open("w") as out:
        for line in lines:
            record = json.loads(line)
            if scores := scores_of(record["text"]):
                out.write(json.dumps(record | scores) + "\n")


def filter_parquet(path: Path) -> None:
    source = pq.ParquetFile(path)
    names = [name for name, *_ in STEPS]
    schema = pa.schema([*source.schema_arrow, *(pa.field(name, pa.float32()) for name in names)])
    with pq.ParquetWriter(TARGET / path.name, schema) as out:
        for batch in source.iter_batches(4096):
            scores = [scores_of(text) for text in batch["text"].to_pylist()]
            kept = batch.filter([found is not None for found in scores])
            added = [[found[name] for found in scores if found] for name in names]
            out.write_batch(pa.record_batch(kept.columns + added, schema))


def filter_shard(path: Path) -> None:
    (filter_parquet if path.suffix == ".parquet" else filter_jsonl)(path)


TARGET.mkdir()
with multiprocessing.get_context("fork").Pool(WORKERS) as pool:  # the workers share the models
    pool.map(filter_shard, sorted(SOURCE.iterdir()), chunksize=1)
