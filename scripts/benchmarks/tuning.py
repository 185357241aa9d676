"""How far `tune` gets from a deliberately bad start."""

from .harness import Bench, Benchmark, Table, Word

BAD_START: list[Word] = ["--lr", 0.001, "--epochs", 1, "--dim", 8, "--word-ngrams", 1,
                         "--char-ngrams", 0]


def tune(bench: Bench) -> Table:
    train, test = (bench.data_file(f"banking77/{part}.csv") for part in ("train", "test"))
    model = bench.work / "tuned.wk"
    table = Table("Tuning on banking77", ["Run", "Seconds", "Precision at 1"])
    runs: dict[str, list[Word]] = {
        "the defaults": ["train"],
        f"`{' '.join(map(str, BAD_START))}`": ["train", *BAD_START],
        "`tune --time 40s` from there": ["tune", *BAD_START, "--time", "40s"],
    }
    for name, command in runs.items():
        result = bench.wordkiln(*command, "--model", "classifier", "-i", train, "-o", model,
                                "--threads", bench.threads)
        precision = bench.evaluate(model, test)[0]["precision_at_1"]
        table.add(name, f"{result.seconds:.1f}", f"{precision:.1%}")
    return table


BENCHMARKS: dict[str, Benchmark] = {"tune": tune}
