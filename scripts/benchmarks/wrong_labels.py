"""`audit` on labels that were changed at random."""

import json
import random

from .classifiers import data_file, records
from .harness import Bench, Benchmark, Table


def changed_tenth(bench: Bench) -> Table:
    table = Table("Finding a changed tenth of the labels",
                  ["Data", "Seed", "Changed ones in the worst tenth, %", "Seconds"])
    for name, seed in (("banking77", 1), ("banking77", 2), ("banking77", 3), ("clinc150", 1)):
        rows = [{"text": text, "label": labels[0]}
                for labels, text in records(data_file(bench, name, "train"))]
        names = sorted({row["label"] for row in rows})
        rng = random.Random(seed)
        changed = set(rng.sample(range(len(rows)), len(rows) // 10))
        for index in sorted(changed):
            row = rows[index]
            row["label"] = rng.choice([other for other in names if other != row["label"]])
        path = bench.work / "changed.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        audit = bench.wordkiln("audit", "-i", path, "-k", len(changed), "--format", "jsonl",
                               "--threads", bench.threads)
        found = sum(json.loads(line)["id"] - 1 in changed for line in audit.stdout.split("\n")[:-1])
        table.add(name, seed, f"{100 * found / len(changed):.1f}", f"{audit.seconds:.1f}")
    return table


BENCHMARKS: dict[str, Benchmark] = {"audit": changed_tenth}
