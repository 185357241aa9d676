"""What two cores can tell about many: the quality on many threads, and the serial time."""

import contextlib
import statistics
import subprocess
import time
from pathlib import Path

from .harness import REPEATS, Bench, Benchmark, Table, Word
from .word_data import corpus

MANY = 64


def many_threads(bench: Bench) -> Table:
    table = Table("Quality on many threads", ["Model", "Score", "2 threads", f"{MANY} threads"])
    model = bench.work / "model.wk"

    def compare(name: str, flags: list[Word], tests: dict[str, tuple[str, str]]) -> None:
        results = []
        for threads in (2, MANY):
            bench.wordkiln("train", *flags, "-o", model, "--threads", threads)
            results.append([bench.evaluate(model, bench.data_file(file))[0][metric]
                            for file, metric in tests.values()])
        for test, *scores in zip(tests, *results):
            table.add(name, test, *(f"{score:.3f}" for score in scores))

    word_tests = {"Analogies": ("eval/questions-words.txt", "accuracy"),
                  "MEN": ("eval/men.txt", "spearman")}
    for flags in ("--model skipgram", "--model cbow", "--loss hsigmoid"):
        compare(f"`{flags} --epochs 2`", ["-i", corpus(bench), *flags.split(), "--epochs", 2],
                word_tests)
    compare("`--model lm --epochs 2`",
            ["-i", bench.data_file("lm/train.txt"), "--model", "lm", "--epochs", 2],
            {"Perplexity": ("lm/test.txt", "perplexity")})
    for name, suffix in (("banking77", "csv"), ("goemotions", "txt")):
        compare(f"Classifier on {name}",
                ["-i", bench.data_file(f"{name}/train.{suffix}"), "--model", "classifier"],
                {"Precision at 1": (f"{name}/test.{suffix}", "precision_at_1")})
    return table


def runnable_threads(pid: int, enough: int) -> int:
    count = 0
    for task in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(OSError):  # it has just ended
            count += (task / "stat").read_text().rpartition(") ")[2][0] == "R"
        if count == enough:
            break
    return count


def serial_seconds(command: list[Word]) -> float:
    """How long at most one thread has work. A core is then free to see that."""
    serial = 0.0
    with subprocess.Popen([str(word) for word in command]) as process:
        last = time.perf_counter()
        while process.poll() is None:
            alone = runnable_threads(process.pid, enough=2) < 2
            now = time.perf_counter()
            serial += now - last if alone else 0
            last = now
            time.sleep(0.001)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return serial


def serial(bench: Bench) -> Table:
    command: list[Word] = ["train", "-q", "-i", corpus(bench), "-o", bench.work / "vectors.wk"]
    whole = bench.wordkiln(*command, "--threads", 1).seconds
    alone = statistics.median(serial_seconds([bench.binary, *command, "--threads", 8])
                              for _ in range(REPEATS))
    table = Table(f"The part of skip-gram on {corpus(bench).stem} that does not scale",
                  ["Seconds on 1 thread", "Serial seconds", "Share",
                   f"Amdahl's bound on {MANY} cores, not a measurement"])
    table.add(f"{whole:.1f}", f"{alone:.2f}", f"{alone / whole:.1%}",
              f"{whole / (alone + (whole - alone) / MANY):.0f} times")
    return table


BENCHMARKS: dict[str, Benchmark] = {"many-threads": many_threads, "serial": serial}
