"""Runs and measures whole processes, finds data, and formats results."""

import importlib.util
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

# A run of a few seconds is more at the mercy of a noisy machine than a peer's of some minutes.
REPEATS = 3

Word = str | int | float | Path


class Unavailable(Exception):
    """A benchmark lacks its data or its peer."""


@dataclass(frozen=True)
class Run:
    """One whole process, from its start to its exit."""

    seconds: float
    cpu_seconds: float
    peak_mb: float
    anonymous_mb: float  # sampled ten times a second; leaves out mapped files
    stdout: str
    stderr: str


@dataclass
class Table:
    title: str
    columns: Sequence[str]
    rows: list[list[str]] = field(default_factory=list)

    def add(self, *cells: object) -> None:
        self.rows.append([str(cell) for cell in cells])

    def markdown(self) -> str:
        lines = ["| " + " | ".join(row) + " |" for row in (self.columns, *self.rows)]
        lines.insert(1, "|" + "---|" * len(self.columns))
        return f"### {self.title}\n\n" + "\n".join(lines) + "\n"


def _anonymous_mb(pid: int) -> float:
    try:
        _, found, rest = Path(f"/proc/{pid}/status").read_text().partition("RssAnon:")
    except OSError:
        return 0
    return int(rest.split()[0]) / 1024 if found else 0


def run(*command: Word, stdin: Path | None = None, stdout: Path | None = None) -> Run:
    """Measures a command, which must succeed. Its output goes to `stdout` if that is given."""
    words = [str(word) for word in command]
    print("$", shlex.join(words), file=sys.stderr)
    samples = [0.0]
    ended = threading.Event()
    with (open(stdin or os.devnull, "rb") as source,
          open(stdout, "w+b") if stdout else tempfile.TemporaryFile() as out,
          tempfile.TemporaryFile() as err):
        start = time.perf_counter()
        process = subprocess.Popen(words, stdin=source, stdout=out, stderr=err)

        def sample_memory() -> None:
            while not ended.wait(0.1):
                samples.append(_anonymous_mb(process.pid))

        threading.Thread(target=sample_memory, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        ended.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        printed = "" if stdout else out.read().decode(errors="replace")
        messages = err.read().decode(errors="replace")
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, words, printed, messages)
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, max(samples),
               printed, messages)


def median(runs: Sequence[Run]) -> Run:
    return sorted(runs, key=lambda result: result.seconds)[len(runs) // 2]


def require_module(name: str) -> None:
    if importlib.util.find_spec(name) is None:
        raise Unavailable(f"Python has no {name}")


def run_module(name: str, *arguments: Word, stdout: Path | None = None) -> Run:
    """Measures a peer written in Python: the script `name`.py in this package's `peers`."""
    script = Path(__file__).parent / "peers" / f"{name}.py"
    return run(sys.executable, script, *arguments, stdout=stdout)


@dataclass(frozen=True)
class Bench:
    """What every benchmark is given."""

    binary: Path
    data: Path | None
    work: Path  # a scratch folder, removed at the end
    threads: int
    word2vec_binaries: tuple[Path, ...]
    fasttext_binaries: tuple[Path, ...]
    baseline: Path | None  # an earlier wordkiln

    def wordkiln(self, *arguments: Word, stdin: Path | None = None,
                 stdout: Path | None = None) -> Run:
        return run(self.binary, *arguments, stdin=stdin, stdout=stdout)

    def test_program(self, name: str) -> Path:
        program = self.binary.with_name(f"wordkiln_{name}_benchmark")
        if not program.exists():
            raise Unavailable(f"{program} is built only with the tests")
        return program

    def evaluate(self, model: Path, *arguments: Word) -> list[dict[str, Any]]:
        """What `wordkiln eval --json` says of each file."""
        printed = self.wordkiln("eval", model, *arguments, "--json").stdout
        return [json.loads(line) for line in printed.splitlines()]

    def data_file(self, name: str) -> Path:
        """A file of the data folder. One that is kept as NAME.zst is unpacked first."""
        if self.data is None:
            raise Unavailable(f"it needs a data folder that has {name}")
        if (self.data / name).exists():
            return self.data / name
        packed = self.data / f"{name}.zst"
        if not packed.exists():
            raise Unavailable(f"{self.data} has no {name}")
        unpacked = self.work / name.replace("/", "-")
        if not unpacked.exists():
            run("zstd", "-q", "-d", packed.resolve(), "-o", unpacked)  # zstd refuses links
        return unpacked


Benchmark = Callable[[Bench], Table]
