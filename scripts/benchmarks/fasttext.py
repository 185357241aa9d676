"""fastText's own models and jobs, beside fastText."""

import itertools
import shutil
from pathlib import Path

from .classifiers import FASTTEXT_TUTORIAL, data_file, for_peers, records
from .harness import Bench, Benchmark, Table, Unavailable, Word, run
from .word_data import SCORE_COLUMNS, corpus, scores

PREDICTED_LINES = 200_000
COMPARED_LINES = 50_000
COMPARED_LABELS = 5
CUTOFF = 15_000  # rows; fastText's file is then about 1 MB


def peers(bench: Bench) -> dict[str, Word]:
    if not shutil.which("fasttext"):
        raise Unavailable("fasttext is not installed")
    return {"fastText": "fasttext", **{f"`{path.parent.name}/{path.name}`": path
                                       for path in bench.fasttext_binaries}}


def write_texts(bench: Bench, count: int) -> Path:
    """Questions, comments and the starts of paragraphs, as people wrote them."""
    parts = {"banking77": "train", "cooking": "train", "articles": "test", "goemotions": "train"}
    lines = [" ".join(text.split()) + "\n" for name, part in parts.items()
             for _, text in records(data_file(bench, name, part))]
    path = bench.work / f"{count}-texts.txt"
    path.write_text("".join(itertools.islice(itertools.cycle(lines), count)))
    return path


def largest_difference(first: Path, second: Path) -> float:
    """Between two outputs of predict-prob. A label that one lacks counts as its last there."""
    def parse(line: str) -> dict[str, float]:
        return dict(zip(line.split()[::2], map(float, line.split()[1::2])))

    largest = 0.0
    with first.open() as ours, second.open() as theirs:
        for a, b in zip(map(parse, ours), map(parse, theirs), strict=True):
            last_a, last_b = (min(each.values(), default=0) for each in (a, b))
            largest = max([largest, *(abs(a.get(label, last_a) - b.get(label, last_b))
                                      for label in {*a, *b})])
    return largest


def predict(bench: Bench) -> Table:
    programs = peers(bench)
    timed, compared = write_texts(bench, PREDICTED_LINES), write_texts(bench, COMPARED_LINES)
    ours, theirs = bench.work / "ours.txt", bench.work / "theirs.txt"
    table = Table(f"Predicting {PREDICTED_LINES:,} lines with fastText's models",
                  ["Model", "Seconds, 1 thread", f"Speed-up on {bench.threads}",
                   *(f"{name}, times wordkiln's" for name in programs), "Largest difference"])

    def add(name: str, model: Path) -> None:
        command: tuple[Word, ...] = ("predict", model, "--format", "fasttext")
        bench.wordkiln(*command, compared, "-k", COMPARED_LABELS, stdout=ours)
        run("fasttext", "predict-prob", model, compared, COMPARED_LABELS, stdout=theirs)
        difference = largest_difference(ours, theirs)
        one, many = (bench.wordkiln(*command, timed, "--threads", threads, stdout=ours).seconds
                     for threads in (1, bench.threads))
        ratios = [run(program, "predict-prob", model, timed, stdout=theirs).seconds / one
                  for program in programs.values()]
        table.add(name, f"{one:.2f}", f"{one / many:.1f}", *(f"{ratio:.1f}" for ratio in ratios),
                  f"{difference:.1g}")

    add("`lid.176.ftz`", bench.data_file("models/lid.176.ftz"))
    prefix = bench.work / "fasttext"
    files: tuple[Word, ...] = ("-input", for_peers(bench, "banking77", "train"), "-output", prefix,
                               "-thread", bench.threads, "-verbose", 0)
    for loss in ("softmax", "hs", "ns", "ova"):
        run("fasttext", "supervised", *files, *FASTTEXT_TUTORIAL, "-loss", loss, "-bucket", 200_000)
        add(f"banking77, {loss}", prefix.with_suffix(".bin"))
        run("fasttext", "quantize", *files, "-qnorm", "-cutoff", CUTOFF)
        add(f"banking77, {loss}, quantised", prefix.with_suffix(".ftz"))
    return table


def subwords(bench: Bench) -> Table:
    programs: dict[str, tuple[Word, ...]] = {"wordkiln": (bench.binary, "fasttext")}
    programs.update({name: (program,) for name, program in peers(bench).items()})
    table = Table(f"`fasttext skipgram` with its defaults on {corpus(bench).stem}",
                  ["Program", "Seconds", "Times wordkiln's", "Peak MB", *SCORE_COLUMNS])
    model = bench.work / "subwords.bin"
    seconds = []
    for name, program in programs.items():
        result = run(*program, "skipgram", "-input", corpus(bench), "-output",
                     model.with_suffix(""), "-thread", bench.threads, "-verbose", 0)
        seconds.append(result.seconds)
        table.add(name, f"{result.seconds:.1f}", f"{result.seconds / seconds[0]:.1f}",
                  f"{result.peak_mb:.0f}", *scores(bench, model))
        model.unlink()
    return table


def quantize(bench: Bench) -> Table:
    peers(bench)
    table = Table("Quantising classifiers of banking77",
                  ["Model", "Made smaller by", "MB", "Precision at 1", "Seconds"])

    def add(name: str, how: str, model: Path, test: Path, seconds: float) -> None:
        precision = bench.evaluate(model, test)[0]["precision_at_1"]
        table.add(name, how, f"{model.stat().st_size / 1e6:.2f}", f"{100 * precision:.1f}",
                  f"{seconds:.1f}")

    train, test = (data_file(bench, "banking77", part) for part in ("train", "test"))
    model, small = bench.work / "full.wk", bench.work / "small.wk"
    for name, flags in (("wordkiln", ""), ("`compatible: fasttext`", "--compatible fasttext")):
        training = bench.wordkiln("train", "--model", "classifier", "-i", train, "-o", model,
                                  "--threads", bench.threads, *flags.split())
        add(name, "", model, test, training.seconds)
        for how in ("--method int8", "--max-size 1MB", "--max-size 250kB"):
            result = bench.wordkiln("quantize", model, small, "--threads", bench.threads,
                                    *how.split())
            add(name, f"`{how}`", small, test, result.seconds)

    train, test = (for_peers(bench, "banking77", part) for part in ("train", "test"))
    prefix = bench.work / "fasttext"
    files: tuple[Word, ...] = ("-input", train, "-output", prefix, "-thread", bench.threads,
                               "-verbose", 0)
    training = run("fasttext", "supervised", *files, *FASTTEXT_TUTORIAL)
    add("fastText", "", prefix.with_suffix(".bin"), test, training.seconds)
    how = f"-qnorm -retrain -cutoff {CUTOFF}"
    result = run("fasttext", "quantize", *files, *how.split())
    add("fastText", f"`{how}`", prefix.with_suffix(".ftz"), test, result.seconds)
    return table


BENCHMARKS: dict[str, Benchmark] = {
    "fasttext-predict": predict,
    "subwords": subwords,
    "quantize": quantize,
}
