"""Word vectors: speed and quality beside gensim, and how they hold up under load."""

import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

from .harness import REPEATS, ROOT, Bench, Benchmark, Run, Table, Word, run
from .word_data import SCORE_COLUMNS, Scores, cells, corpus, corpus_start, mean_scores, measure
from .word_data import scores
from .word_trainers import Job, Settings, gensim_result, take_turns, train, train_gensim

FAST = ROOT / "configs" / "fast.yaml"
CBOW = Settings(model="cbow")
HSIGMOID = Settings(hierarchical=True)


def against_gensim(title: str, gensim: Run, rows: dict[str, tuple[Run, Scores]]) -> Table:
    table = Table(title, ["Run", "Seconds", "Times gensim's speed", "Peak MB", *SCORE_COLUMNS])
    for name, (result, measured) in rows.items():
        table.add(name, f"{result.seconds:.1f}", f"{gensim.seconds / result.seconds:.1f}",
                  f"{result.peak_mb:.0f}", *cells(measured))
    return table


def beside_peers(title: str, settings: Settings, shortcuts: dict[str, Settings | Path],
                 bench: Bench) -> Table:
    """`shortcuts` are our quicker ways to the quality that the peers reach under `settings`."""
    jobs: dict[str, Job] = {f"wordkiln, {name}": partial(train, bench, shortcut)
                            for name, shortcut in shortcuts.items()}
    jobs["wordkiln"] = partial(train, bench, settings)
    if bench.baseline:
        jobs[run(bench.baseline, "--version").stdout.splitlines()[0]] = partial(
            train, bench, settings, binary=bench.baseline)
    gensim = gensim_result(bench, settings)
    rows = {**take_turns(bench, jobs), "gensim": gensim}
    output = bench.work / "peer.bin"
    for binary in bench.word2vec_binaries:
        rows[binary.name] = (run(binary, "-train", corpus(bench), "-output", output, "-binary", 1,
                                 "-threads", bench.threads, *settings.word2vec_flags()),
                             measure(bench, output))
    return against_gensim(f"{title} on {corpus(bench).stem}", gensim[0], rows)


def equal_quality(bench: Bench) -> Table:
    """Quality against time, which scripts/chart draws."""
    gensim, goal = gensim_result(bench, Settings())
    rows = take_turns(bench, {
        "wordkiln, `fast.yaml`": partial(train, bench, FAST),
        **{f"wordkiln, `epochs` {epochs}": partial(train, bench, Settings(epochs=epochs))
           for epochs in (1, 2, 3, 5)}}, repeats=1)
    reached = [result.seconds for result, measured in rows.values()
               if all(ours >= theirs for name, ours, theirs in zip(SCORE_COLUMNS, measured, goal)
                      if ours is not None and theirs is not None and name != "SimLex")]
    for epochs in (2, 5):
        rows[f"gensim, `epochs` {epochs}"] = gensim_result(bench, Settings(epochs=epochs))
    verdict = (f"in {min(reached):.1f} s, {gensim.seconds / min(reached):.0f} times sooner"
               if reached else "in no run")
    return against_gensim(f"Skip-gram on {corpus(bench).stem} reaches gensim's analogies, WordSim "
                          f"and MEN {verdict}", gensim, rows)


def small(bench: Bench) -> Table:
    table = Table(f"Skip-gram on the start of {corpus(bench).stem}",
                  ["MB", "Program", "Seconds", *SCORE_COLUMNS])
    for megabytes in (1, 10):
        text = corpus_start(bench, megabytes)
        result, measured = take_turns(bench, {0: partial(train, bench, Settings(), text=text)})[0]
        table.add(megabytes, "wordkiln", f"{result.seconds:.1f}", *cells(measured))
        seeds = []
        for seed in range(1, REPEATS + 1):
            result, model = train_gensim(bench, Settings(), text, seed)
            seeds.append(measure(bench, model))
        table.add(megabytes, "gensim", f"{result.seconds:.1f}", *cells(mean_scores(seeds)))
    return table


def compare_flags(bench: Bench, title: str, variants: dict[str, list[Word]],
                  repeats: int = REPEATS) -> Table:
    """Skip-gram under each set of flags, timed against the first."""
    table = Table(f"{title} on {corpus(bench).stem}",
                  ["Run", "Seconds", "Times the first", "Peak MB", *SCORE_COLUMNS])
    results = take_turns(bench, {name: partial(train, bench, Settings(), *flags)
                                 for name, flags in variants.items()}, repeats)
    first, _ = next(iter(results.values()))
    for name, (result, measured) in results.items():
        table.add(name, f"{result.seconds:.1f}", f"{result.seconds / first.seconds:.2f}",
                  f"{result.peak_mb:.0f}", *cells(measured))
    return table


def best_vectors(bench: Bench) -> Table:
    table = Table(f"`configs/best-vectors.yaml` on {corpus(bench).stem}",
                  ["Seconds", "Peak MB", *SCORE_COLUMNS])
    result, model = train(bench, ROOT / "configs" / "best-vectors.yaml")
    table.add(f"{result.seconds:.1f}", f"{result.peak_mb:.0f}", *scores(bench, model))
    return table


def scaling(bench: Bench) -> Table:
    return compare_flags(bench, "Threads, decay and determinism of skip-gram", {
        f"{bench.threads} threads": [],
        "1 thread": ["--threads", 1],
        f"{bench.threads} threads, `l2` 1e-9": ["--l2", 1e-9],
        f"Deterministic, {bench.threads} threads": ["--deterministic"],
        "Deterministic, 1 thread": ["--deterministic", "--threads", 1],
    })


def stability(bench: Bench) -> Table:
    return compare_flags(bench, "One epoch of skip-gram with hard settings", {
        name: ["--epochs", 1, *flags.split()] for name, flags in {
            "the usual settings": "",
            "`lr` 0.1": "--lr 0.1",
            "`window` 15, `negatives` 15": "--window 15 --negatives 15",
            "`window` 40, `negatives` 40": "--window 40 --negatives 40",
            "`subsample` 0": "--subsample 0",
            "`hsigmoid`, `window` 20": "--loss hsigmoid --negatives 0 --window 20",
        }.items()}, repeats=1)


def large(bench: Bench) -> Table:
    copies = 10
    repeated = bench.work / "repeated.txt"
    with repeated.open("wb") as out:
        for _ in range(copies):
            with corpus(bench).open("rb") as copy:
                shutil.copyfileobj(copy, out)
    table = Table(f"Skip-gram on copies of {corpus(bench).stem}, with the same vocabulary",
                  ["Copies", "Seconds", "Times the first", "Anonymous MB"])
    settings = Settings()
    small, _ = train(bench, settings)
    big, _ = train(bench, replace(settings, min_count=settings.min_count * copies), text=repeated)
    repeated.unlink()
    for count, result in ((1, small), (copies, big)):
        table.add(count, f"{result.seconds:.1f}", f"{result.seconds / small.seconds:.1f}",
                  f"{result.anonymous_mb:.0f}")
    return table


BENCHMARKS: dict[str, Benchmark] = {
    "skipgram": partial(beside_peers, "Skip-gram with negative sampling", Settings(),
                        {"`fast.yaml`": FAST}),
    "cbow": partial(beside_peers, "CBOW with negative sampling", CBOW,
                    {"`epochs` 2": replace(CBOW, epochs=2)}),
    "hsigmoid": partial(beside_peers, "Skip-gram with hierarchical sigmoid", HSIGMOID, {}),
    "equal-quality": equal_quality,
    "small": small,
    "best-vectors": best_vectors,
    "scaling": scaling,
    "deterministic": scaling,  # one table answers both
    "stability": stability,
    "large": large,
}
