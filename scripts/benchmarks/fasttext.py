"""fastText's own models and jobs, beside fastText."""

import itertools
import random
import shutil
from pathlib import Path

from .classifiers import FASTTEXT_TUTORIAL, data_file, for_peers, records
from .harness import Bench, Benchmark, Table, Unavailable, Word, run
from .word_data import SCORE_COLUMNS, corpus, scores

PREDICTED_LINES = 100_000
COMPARED_LINES = 50_000
COMPARED_LABELS = 5
CUTOFF = 15_000  # rows; fastText's file is then about 1 MB
# These train and quantise in seconds, and cost a prediction what the tutorial's settings do.
QUICK_TRAINING: tuple[Word, ...] = ("-lr", 1, "-epoch", 5, "-wordNgrams", 2, "-bucket", 200_000)
QUICK_CUTOFF = 2_000

# The first code point and the size of a run of letters, in ten scripts, and of emoji.
ALPHABETS = [(0x61, 26), (0xE0, 23), (0x3B1, 24), (0x430, 32), (0x5D0, 27), (0x627, 20),
             (0x915, 37), (0xE01, 46), (0x3041, 86), (0x4E00, 3000), (0xAC00, 2000), (0x1F600, 64)]
ODD_SPACES = ["  ", "\t", "\v", "\f", "\u00a0", "\u0085", "\u2028", "\u3000", "\u200b"]


def peers(bench: Bench) -> dict[str, Word]:
    if not shutil.which("fasttext"):
        raise Unavailable("fasttext is not installed")
    return {"fastText": "fasttext", **{f"`{path.parent.name}/{path.name}`": path
                                       for path in bench.fasttext_binaries}}


def natural_lines(bench: Bench) -> list[str]:
    """Questions, comments and the starts of paragraphs, as people wrote them."""
    parts = [("articles", "test"), *itertools.product(
        ("banking77", "clinc150", "cooking", "goemotions"), ("train", "test"))]
    lines = (" ".join(text.split()) for name, part in parts
             for _, text in records(data_file(bench, name, part)))
    return list(itertools.islice(itertools.cycle(lines), PREDICTED_LINES))


def varied_lines(natural: list[str], identifier: Path) -> list[str]:
    """Natural lines, words of many languages and random letters; with odd spaces; empty to long."""
    rng = random.Random(1)
    entries = run("fasttext", "dump", identifier, "dict").stdout.split("\n")[1:]
    known = [entry.split(" ")[0] for entry in entries if entry.endswith(" word")]
    known = sorted(word for word in known if word != "</s>")

    def words() -> list[str]:
        kind, count = rng.randrange(3), rng.randrange(1, 12)
        if kind == 0:
            return rng.choice(natural).split()
        if kind == 1:  # neighbours in the sorted list share a script
            start = rng.randrange(len(known) - 200)
            return rng.choices(known[start:start + 200], k=count)
        first, size = rng.choice(ALPHABETS)
        return ["".join(chr(first + rng.randrange(size)) for _ in range(rng.randrange(1, 10)))
                for _ in range(count)]

    def line() -> str:
        [pieces] = rng.choices([0, 1, 3, 300], [20, 900, 79, 1])
        return "".join(word + (" " if rng.random() < 0.9 else rng.choice(ODD_SPACES))
                       for _ in range(pieces) for word in words())

    return [line() for _ in range(COMPARED_LINES)]


def write_lines(path: Path, lines: list[str]) -> Path:
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return path


def compare(first: Path, second: Path) -> tuple[float, int]:
    """The largest difference between two outputs of predict-prob, and the number of lines whose
    labels differ. Labels that tie for a line's last place may differ."""
    def parse(line: str) -> dict[str, float]:
        return dict(zip(line.split()[::2], map(float, line.split()[1::2])))

    def untied(line: dict[str, float]) -> set[str]:
        last = min(line.values()) if len(line) == COMPARED_LABELS else None
        return {label for label, probability in line.items() if probability != last}

    largest, other_labels = 0.0, 0
    with first.open() as ours, second.open() as theirs:
        for mine, other in zip(ours, theirs, strict=True):
            if mine == other:
                continue
            a, b = parse(mine), parse(other)
            other_labels += len(a) != len(b) or untied(a) != untied(b)
            largest = max([largest, *(abs(a[label] - b[label]) for label in a if label in b),
                           *(abs(p - q) for p, q in zip(a.values(), b.values()))])
    return largest, other_labels


def predict(bench: Bench) -> Table:
    programs = peers(bench)
    identifier = bench.data_file("models/lid.176.ftz")
    lines = natural_lines(bench)
    natural = write_lines(bench.work / "natural.txt", lines)
    varied = write_lines(bench.work / "varied.txt", varied_lines(lines, identifier))
    ours, theirs = bench.work / "ours.txt", bench.work / "theirs.txt"
    table = Table(f"Predicting {PREDICTED_LINES:,} lines with fastText's models, the faster of two "
                  f"runs; comparing {COMPARED_LABELS} labels of {COMPARED_LINES:,} varied lines",
                  ["Model", "Seconds, 1 thread", f"Speed-up on {bench.threads}",
                   *(f"{name}, times wordkiln's" for name in programs), "Largest difference",
                   "Lines with other labels"])

    def seconds(*command: Word) -> float:
        return min(run(*command, stdout=ours).seconds for _ in range(2))

    def speeds(model: Path, texts: Path) -> list[str]:
        one, many = (seconds(bench.binary, "predict", model, texts, "--format", "fasttext",
                             "--threads", threads) for threads in (1, bench.threads))
        return [f"{one:.2f}", f"{one / many:.1f}",
                *(f"{seconds(program, 'predict-prob', model, texts) / one:.1f}"
                  for program in programs.values())]

    def add(name: str, model: Path) -> None:
        bench.wordkiln("predict", model, varied, "--format", "fasttext", "-k", COMPARED_LABELS,
                       stdout=ours)
        run("fasttext", "predict-prob", model, varied, COMPARED_LABELS, stdout=theirs)
        difference, other_labels = compare(ours, theirs)
        table.add(name, *speeds(model, natural), f"{difference:.1g}", other_labels)

    add("`lid.176.ftz`", identifier)
    table.add("`lid.176.ftz`, timed on the varied lines", *speeds(identifier, varied), "", "")
    many = write_lines(bench.work / "many.txt", 10 * lines)
    table.add("`lid.176.ftz`, timed on ten times the lines", *speeds(identifier, many), "", "")
    prefix = bench.work / "fasttext"
    files: tuple[Word, ...] = ("-input", for_peers(bench, "banking77", "train"), "-output", prefix,
                               "-thread", bench.threads, "-verbose", 0)
    for loss in ("softmax", "hs", "ns", "ova"):
        run("fasttext", "supervised", *files, *QUICK_TRAINING, "-loss", loss)
        add(f"banking77, {loss}", prefix.with_suffix(".bin"))
        run("fasttext", "quantize", *files, "-qnorm", "-cutoff", QUICK_CUTOFF)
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
