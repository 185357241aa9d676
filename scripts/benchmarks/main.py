"""The command line of scripts/benchmark."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from . import (classifiers, documents, drop_ins, embeddings, fasttext, few_labels, filtering,
               graphs, items, kernels, long_texts, next_words, python_package, queries, ranks,
               scores, threads, tuning, wrong_labels)
from .harness import ROOT, Bench, Benchmark, Unavailable

BENCHMARKS: dict[str, Benchmark] = {
    **embeddings.BENCHMARKS,
    **graphs.BENCHMARKS,
    **threads.BENCHMARKS,
    **kernels.BENCHMARKS,
    **ranks.BENCHMARKS,
    **queries.BENCHMARKS,
    **documents.BENCHMARKS,
    **items.BENCHMARKS,
    **fasttext.BENCHMARKS,
    **filtering.BENCHMARKS,
    **classifiers.BENCHMARKS,
    **long_texts.BENCHMARKS,
    **scores.BENCHMARKS,
    **wrong_labels.BENCHMARKS,
    **few_labels.BENCHMARKS,
    **tuning.BENCHMARKS,
    **next_words.BENCHMARKS,
    **python_package.BENCHMARKS,
    **drop_ins.BENCHMARKS,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/benchmark", usage="%(prog)s [options] [DATA_DIR] [NAME...]",
        description="Times whole processes beside their peers. Without DATA_DIR it uses the "
        "demo's corpus; without a NAME it runs every benchmark whose data it finds.",
        epilog="names: " + ", ".join(BENCHMARKS))
    parser.add_argument("names", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("--threads", type=int, default=2, help="for every program (default: 2)")
    parser.add_argument("--word2vec", type=Path, action="append", default=[], metavar="BINARY",
                        help="also time this program, which takes word2vec's flags; may repeat")
    parser.add_argument("--fasttext", type=Path, action="append", default=[], metavar="BINARY",
                        help="also time this build of fastText; may repeat")
    parser.add_argument("--baseline", type=Path, metavar="BINARY",
                        help="also time this earlier wordkiln on word vectors")
    parser.add_argument("--binary", type=Path, help="time this wordkiln, and build nothing")
    arguments = parser.parse_intermixed_args()
    has_data = arguments.names and arguments.names[0] not in BENCHMARKS
    arguments.data = Path(arguments.names.pop(0)) if has_data else None
    if arguments.data and not arguments.data.is_dir():
        parser.error(f"{arguments.data} is neither a folder nor one of {', '.join(BENCHMARKS)}")
    for name in arguments.names:
        if name not in BENCHMARKS:
            parser.error(f"no benchmark is called {name}; there are {', '.join(BENCHMARKS)}")
    return arguments


def build() -> Path:
    scripts = ROOT / "scripts"
    subprocess.run([scripts / "install-packages", "build", "demo", "test", "peers"], check=True)
    subprocess.run([scripts / "build", "release", "all"], stdout=sys.stderr, check=True)
    return ROOT / "build" / "wordkiln"


def describe_machine(bench: Bench) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    version = ", ".join(bench.wordkiln("--version").stdout.splitlines())
    return f"{model[1] if model else os.uname().machine}, {bench.threads} threads; {version}\n"


def main() -> int:
    arguments = parse_arguments()
    # These would tie the peers' OpenBLAS to a slower kernel than the one it chooses.
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)
    os.environ["OPENBLAS_NUM_THREADS"] = str(arguments.threads)
    binary = arguments.binary.resolve() if arguments.binary else build()

    failed = False
    with tempfile.TemporaryDirectory(prefix="wordkiln-benchmark-") as work:
        bench = Bench(binary, arguments.data, Path(work), arguments.threads,
                      tuple(path.absolute() for path in arguments.word2vec),
                      tuple(path.absolute() for path in arguments.fasttext),
                      arguments.baseline.absolute() if arguments.baseline else None)
        print(describe_machine(bench))
        chosen = {BENCHMARKS[name]: name for name in arguments.names or BENCHMARKS}
        for benchmark, name in chosen.items():
            try:
                print(benchmark(bench).markdown(), flush=True)
            except Unavailable as reason:
                print(f"skipped {name}: {reason}", file=sys.stderr)
                failed |= bool(arguments.names)
            except subprocess.CalledProcessError as error:
                print(f"{name} failed: {error}\n{error.stderr}", file=sys.stderr)
                failed = True
    return int(failed)
