"""The Python drop-ins beside the packages that they replace. Only the call is timed."""

import json
import statistics
import sys
from pathlib import Path

from .fasttext import PREDICTED_LINES, natural_lines, write_lines
from .harness import REPEATS, Bench, Benchmark, Table, require_module, run
from .python_package import CORPUS_MB, run_client
from .word_data import SCORE_COLUMNS, corpus, corpus_start, scores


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


def word2vec(bench: Bench) -> Table:
    text, vectors = corpus_start(bench, CORPUS_MB), bench.work / "vectors.bin"
    table = Table(f"`Word2Vec` on the first {CORPUS_MB} MB of {corpus(bench).stem} as "
                  "a list of token lists, on one CPU",
                  ["Module", "Arguments", "Seconds", "Speed, times gensim's", *SCORE_COLUMNS])
    for sg in (1, 0):
        seconds = []
        for module, epochs, repeats in (("gensim.models", 5, 1), ("wordkiln.gensim", 5, REPEATS),
                                        ("wordkiln.gensim", 2, REPEATS)):
            settings = json.dumps({"sg": sg, "epochs": epochs})
            seconds.append(statistics.median(
                run_client(bench, "word2vec_on_lists", module, text, vectors, settings)[0]
                for _ in range(repeats)))
            table.add(f"`{module}`", f"`sg={sg}, epochs={epochs}`", f"{seconds[-1]:.1f}",
                      f"{seconds[0] / seconds[-1]:.1f}", *scores(bench, vectors))
    return table


BENCHMARKS: dict[str, Benchmark] = {"python-fasttext": predict, "python-gensim": word2vec}
