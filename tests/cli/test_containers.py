"""Outputs that are in use or mounted, and tight limits."""

import re
import resource
import subprocess
from pathlib import Path

import pytest

from support import BINARY, TIMEOUT, memory_limit, skip_if_sanitized

TRAIN = ("train", "--model", "classifier", "--epochs", 3, "--threads", 1, "--quiet")


@pytest.fixture
def served(wordkiln, tmp_path):
    """A running `predict` that has m.wk open. small.txt trains a much smaller model."""
    (tmp_path / "small.txt").write_text("__label__x a\n__label__y b\n")
    wordkiln(*TRAIN, "-i", "-", "-o", "m.wk",
             stdin="".join(f"__label__l{n % 2} word{n}\n" for n in range(2000)) * 2)
    with wordkiln.start("predict", "m.wk") as process:
        def ask():
            process.stdin.write("word1999\n")
            process.stdin.flush()
            return process.stdout.readline()

        ask.first_answer, ask.stop = ask(), process.communicate
        yield ask


def test_a_process_keeps_its_model_when_the_file_is_saved_again(wordkiln, served):
    wordkiln(*TRAIN, "-i", "small.txt", "-o", "m.wk")
    assert served() == served.first_answer != ""


def test_a_mounted_file_is_overwritten_unless_it_is_in_use(wordkiln, tmp_path, served):
    def with_mount(*command):
        script = 'mount --bind m.wk mounted.wk && TMPDIR=. exec "$@"'
        return subprocess.run(["unshare", "-rm", "sh", "-c", script, "sh", *map(str, command)],
                              cwd=tmp_path, capture_output=True, text=True, timeout=TIMEOUT)

    (tmp_path / "mounted.wk").touch()
    if with_mount("true").returncode != 0:
        pytest.skip("needs a mount namespace")
    wordkiln(*TRAIN, "-i", "small.txt", "-o", "plain.wk")
    expected = (tmp_path / "plain.wk").read_bytes()
    save = (BINARY, *TRAIN, "-i", "small.txt", "-o", "mounted.wk")

    spare, = re.findall(r"kept as (\S+);", with_mount(*save).stderr)
    assert (tmp_path / Path(spare)).read_bytes() == expected
    assert served() == served.first_answer
    served.stop()
    assert with_mount(*save).returncode == 0
    assert (tmp_path / "m.wk").read_bytes() == expected


def test_many_threads_make_do_with_few_descriptors(wordkiln, tmp_path):
    def limit(files):
        return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))

    wordkiln(*TRAIN, "-i", "-", "-o", "m.wk", stdin="__label__x a\n__label__y b\n")
    (tmp_path / "shards").mkdir()
    for n in range(64):
        (tmp_path / f"shards/{n}.txt").write_text("a b\n" * 5000)
    command = ("filter", "m.wk", "shards", "-o", "out", "--annotate", "q", "--threads", 64)
    assert "in 64 files" in wordkiln(*command, preexec_fn=limit(16)).stderr
    skip_if_sanitized()
    assert "ulimit -n" in wordkiln.error(*command, preexec_fn=limit(4))


@pytest.mark.parametrize("megabytes", [300, 450])
def test_threads_leave_the_address_space_to_the_work(wordkiln, megabytes):
    skip_if_sanitized()
    wordkiln("train", "--model", "classifier", "-i", "-", "-o", "m.wk", "--dim", 64, "--epochs", 1,
             "--threads", 4, preexec_fn=memory_limit(megabytes),
             stdin="".join(f"__label__l{n % 80} word{n % 80} other{n}\n" for n in range(10_000)))
