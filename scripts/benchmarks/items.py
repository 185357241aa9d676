"""Recommending the next item, and grouping a long log."""

import statistics

import numpy as np

from .harness import ROOT, Bench, Benchmark, Table, Word

SEEDS = (1, 2, 3)
DATA: dict[str, tuple[Word, ...]] = {
    "movielens.csv": ("--group-by", "userId", "--order-by", "timestamp", "--text-field", "movieId"),
    "beauty.txt": (),
}
EVENTS = 50_000_000
USERS = 5_000_000
ITEMS = 100_000


def next_item(bench: Bench) -> Table:
    table = Table("`configs/items.yaml`: the hit rate at 10 on each user's last item, "
                  f"as the mean of {len(SEEDS)} seeds",
                  ["Data", "Seconds to train", "By context", "By cosine", "Most popular"])
    model = bench.work / "items.wk"
    for name, fields in DATA.items():
        log = (bench.data_file(f"items/{name}"), *fields, "--hold-out-last", "--threads",
               bench.threads)
        rounds = []
        for seed in SEEDS:
            run = bench.wordkiln("train", ROOT / "configs" / "items.yaml", "-o", model, "--seed",
                                 seed, "-i", *log)
            context, cosine = (bench.evaluate(model, *log, "--by", by)[0]
                               for by in ("context", "cosine"))
            rounds.append((run.seconds, context["hit_rate"], cosine["hit_rate"],
                           context["popular_hit_rate"]))
        seconds, *rates = map(statistics.mean, zip(*rounds))
        table.add(name, f"{seconds:.1f}", *(f"{rate:.3f}" for rate in rates))
    return table


def grouping(bench: Bench) -> Table:
    path = bench.work / "events.csv"
    random = np.random.default_rng(1)
    # In small parts: a child's peak memory starts from that of this process.
    rows = np.full((100_000, 3, 8), ord(","), np.uint8)
    rows[:, -1, -1] = ord("\n")
    with path.open("wb") as out:
        out.write(b"user,item,time\n")
        for _ in range(EVENTS // len(rows)):
            numbers = random.integers([USERS, ITEMS, 10**7], size=rows.shape[:2], dtype=np.uint32)
            for place in range(6, -1, -1):
                numbers, digits = np.divmod(numbers, 10)
                rows[:, :, place] = digits + ord("0")
            out.write(rows.tobytes())
    # With one dimension and nearly every event subsampled away, training costs almost nothing.
    run = bench.wordkiln("train", "-i", path, "--group-by", "user", "--order-by", "time",
                         "--text-field", "item", "-o", bench.work / "events.wk", "--dim", 1,
                         "--epochs", 1, "--subsample", 1e-8, "--threads", bench.threads)
    table = Table(f"Reading and grouping {EVENTS:,} shuffled events of {USERS:,} users",
                  ["File MB", "Seconds", "Peak MB"])
    table.add(path.stat().st_size // 10**6, f"{run.seconds:.0f}", f"{run.peak_mb:.0f}")
    path.unlink()
    return table


BENCHMARKS: dict[str, Benchmark] = {"next-item": next_item, "grouping": grouping}
