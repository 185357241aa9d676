"""Runs the program and makes data for it."""

import json
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("WORDKILN_BINARY", ROOT / "build" / "wordkiln")).resolve()
TIMEOUT = 300

TOPICS = {
    "trees": "oak elm ash birch pine maple cedar willow beech larch".split(),
    "ships": "sail mast hull deck keel anchor rudder harbour cargo stern".split(),
    "music": "violin cello flute oboe harp piano chord melody tempo sonata".split(),
    "food": "bread cheese butter soup onion pepper flour honey salad stew".split(),
    "sky": "star moon comet planet orbit galaxy nebula eclipse meteor sun".split(),
}
COMMON_WORDS = "the of and a with".split()


def topic_lines(count, seed=1):
    """(topic, line) pairs. A line has twelve words, most of them its topic's."""
    rng = random.Random(seed)
    for _ in range(count):
        topic = rng.choice(list(TOPICS))
        yield topic, " ".join(
            rng.choice(COMMON_WORDS if rng.random() < 0.2 else TOPICS[topic]) for _ in range(12))


def write_topic_corpus(path, lines=3000, seed=1):
    path.write_text("".join(line + "\n" for _, line in topic_lines(lines, seed)))
    return path


class Program:
    """The binary under test, with a working folder. Arguments may be paths or numbers."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, stdin="", env=None, status=0, **options):
        """Runs it and checks its exit status, unless that is None. Output is decoded."""
        if isinstance(stdin, str):
            stdin = stdin.encode()
        result = subprocess.run(
            [BINARY, *map(str, arguments)], input=stdin, capture_output=True, cwd=self.folder,
            env={**os.environ, **(env or {})}, timeout=TIMEOUT, **options)
        result.stdout = result.stdout.decode(errors="surrogateescape")
        result.stderr = result.stderr.decode(errors="surrogateescape")
        assert status is None or result.returncode == status, result.stderr
        return result

    def json(self, *arguments, **options):
        """The objects that it prints, one a line."""
        return [json.loads(line) for line in self(*arguments, **options).stdout.split("\n")[:-1]]

    def error(self, *arguments, status=1, **options):
        """Checks that it ends with a one-line error, and returns that line."""
        lines = self(*arguments, status=status, **options).stderr.splitlines()
        assert lines and lines[-1].startswith("wordkiln: error: "), lines
        return lines[-1]

    def start(self, *arguments, **options):
        """Starts it with pipes of text on all three streams."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([BINARY, *map(str, arguments)], cwd=self.folder,
                                **{"text": True, **pipes, **options})

    def tune_until(self, trial, *arguments):
        """Searches until that trial has ended, however slow the machine, and then presses Ctrl-C.
        Returns what it said."""
        with self.start("tune", *arguments, "--time", "1h") as process:
            log = ""
            while not re.search(rf"^trial {trial}: .*s; ", log, re.MULTILINE):
                line = process.stderr.readline()
                assert line, log
                log += line
            process.send_signal(signal.SIGINT)
            log += process.stderr.read()
            assert process.wait(TIMEOUT) == 130, log
        return log


def memory_limit(megabytes):
    """A `preexec_fn` that limits the address space."""
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))


def is_sanitized():
    return b"__asan_init" in BINARY.read_bytes()


def skip_if_sanitized():
    if is_sanitized():
        pytest.skip("the sanitizers need terabytes of address space, and descriptors of their own")


needs_mpi = pytest.mark.skipif(
    not shutil.which("mpirun") or not (BINARY.parent / "libwordkiln_mpi.so").exists(),
    reason="built without MPI")


def on_ranks(ranks, *arguments):
    """The command that runs the program under Open MPI, which leaks. It uses shared memory only,
    so that the tests open no network port of their own."""
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    return ["mpirun", *as_root, "--oversubscribe", "--mca", "btl", "self,vader", "--mca", "pml",
            "ob1", "-x", "ASAN_OPTIONS=detect_leaks=0", "-np", str(ranks), BINARY,
            *map(str, arguments)]


def wait_until(condition, process):
    """Fails if the process ends first."""
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline, "it never happened"
        time.sleep(0.001)


def word_vectors(wordkiln, model):
    """Each word's vector, by way of a GloVe export."""
    wordkiln("export", model, "vectors.glove", "--format", "glove")
    rows = map(str.split, (wordkiln.folder / "vectors.glove").read_text().splitlines())
    return {word: np.array(values, dtype=np.float32) for word, *values in rows}


def topic_purity(wordkiln, model, topics=TOPICS):
    """The share of the topics' words' five nearest neighbours that are of the same topic."""
    vectors = word_vectors(wordkiln, model)
    topic_of = np.array([topic for topic, words in topics.items() for _ in words])
    table = np.array([vectors[word] for words in topics.values() for word in words])
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    nearest = np.argsort(-table @ table.T, axis=1)[:, 1:6]
    return np.mean(topic_of[nearest] == topic_of[:, None])
