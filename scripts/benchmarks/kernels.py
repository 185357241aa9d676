"""The block kernels beside the arithmetic peak of one core."""

from .harness import Bench, Benchmark, Table, run


def kernels(bench: Bench) -> Table:
    table = Table("The products of a skip-gram block, on one core and in cache",
                  ["Product", "GFLOPS", "Share of the peak"])
    rates = [line.split("\t") for line in run(bench.test_program("kernels")).stdout.splitlines()]
    for name, rate in rates:
        table.add(name, f"{float(rate):.0f}", f"{float(rate) / float(rates[0][1]):.0%}")
    return table


BENCHMARKS: dict[str, Benchmark] = {"kernels": kernels}
