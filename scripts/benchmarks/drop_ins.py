"""The Python drop-ins beside the packages that they replace. Only the call is timed."""

import statistics
import sys
from pathlib import Path

from .fasttext import PREDICTED_LINES, natural_lines, write_lines
from .harness import REPEATS, Bench, Benchmark, Table, require_module, run
from .python_package import run_client


def predict(bench: Bench) -> Table:
    require_module("fasttext")
    modules = ("fasttext", "wordkiln.fasttext", "wordkiln")
    files = (bench.data_file("models/lid.176.ftz"),
             write_lines(bench.work / "natural.txt", natural_lines(bench)))

    def measure(module: str, way: str) -> list[float]:
        if module != "fasttext":
            return run_client(bench, "fasttext_predict", module, *files, way)
        # It needs NumPy 1, which the package's environment does not have.
        script = Path(__file__).parent / "clients" / "fasttext_predict.py"
        return list(map(float, run(sys.executable, script, module, *files, way).stdout.split()))

    table = Table(f"`predict` with lid.176.ftz on {PREDICTED_LINES:,} lines and one CPU: seconds, "
                  "and how many times as fast as `fasttext`",
                  ["Call", *(f"`{module}`" for module in modules), "Labels"])
    for way, name in (("list", "One list"), ("single", "A line at a time")):
        rounds = [[measure(module, way) for module in modules] for _ in range(REPEATS)]
        seconds = [statistics.median(each for each, _ in column) for column in zip(*rounds)]
        hashes = {labels for results in rounds for _, labels in results}
        table.add(name, *(f"{each:.2f} ({seconds[0] / each:.1f})" for each in seconds),
                  "the same" if len(hashes) == 1 else "differ")
    return table


BENCHMARKS: dict[str, Benchmark] = {"python-fasttext": predict}
