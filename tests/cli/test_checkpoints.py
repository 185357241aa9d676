"""Checkpoints, signals, determinism and MPI, for each kind of model."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time

import pytest

from support import (BINARY, TIMEOUT, TOPICS, needs_mpi, on_ranks, topic_lines, topic_purity,
                     wait_until, write_topic_corpus)

DECAY = ("--l1", 1e-7, "--l2", 1e-6)
RUNS = {
    "skipgram": ("--dim", 16, "--subsample", 0, *DECAY),
    "cbow": ("--model", "cbow", "--loss", "hsigmoid", "--dim", 16, "--subsample", 0, *DECAY),
    "subwords": ("--model", "cbow", "--loss", "sampled_softmax", "--char-ngrams", "3-4",
                 "--position-weights", "--dim", 16, "--subsample", 0),
    "lm": ("--model", "lm", "--dim", 8, "--hidden", 16, "--negatives", 8, *DECAY),
    "classifier": ("--model", "classifier", *DECAY),
    "regressor": ("--model", "regressor", *DECAY),
}
SUPERVISED = {"classifier": "labelled.txt", "regressor": "scored.txt"}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Files of some dozens of chunks."""
    folder = tmp_path_factory.mktemp("data")
    write_topic_corpus(folder / "text.txt", lines=20_000)
    (folder / "labelled.txt").write_text(
        "".join(f"__label__{topic} {line}\n" for topic, line in topic_lines(3000)))
    (folder / "scored.txt").write_text(
        "".join(f"__label__{len(topic)} {line}\n" for topic, line in topic_lines(3000)))
    return folder


def training(data, kind, epochs):
    source = data / SUPERVISED.get(kind, "text.txt")
    return ("train", "-i", source, "--epochs", epochs, *RUNS[kind])


def stop_at_first_checkpoint(wordkiln, arguments, how):
    with wordkiln.start(*arguments, "-o", "m.wk", "--checkpoint-every", "0.005s") as process:
        wait_until((wordkiln.folder / "m.wk.ckpt").exists, process)
        process.send_signal(how)
        errors = process.communicate(timeout=TIMEOUT)[1]
    return process.returncode, errors


@pytest.mark.parametrize("kind", RUNS)
def test_a_killed_run_resumes_to_the_same_bytes(wordkiln, data, tmp_path, kind):
    arguments = (*training(data, kind, 40 if kind in SUPERVISED else 4), "--threads", 1)
    wordkiln(*arguments, "-o", "unbroken.wk")
    stop_at_first_checkpoint(wordkiln, arguments, signal.SIGKILL)
    assert 0 < wordkiln.json("info", "m.wk.ckpt", "--json")[0]["progress"] < 1
    assert "resuming" in wordkiln(*arguments, "-o", "m.wk", "--resume").stderr
    assert (tmp_path / "m.wk").read_bytes() == (tmp_path / "unbroken.wk").read_bytes()
    assert not (tmp_path / "m.wk.ckpt").exists()


def test_twenty_kills_never_leave_a_file_that_does_not_open(wordkiln, data, tmp_path):
    arguments = (*training(data, "skipgram", 8), "--threads", 1, "--resume")
    wordkiln(*arguments, "-o", "unbroken.wk")
    rng = random.Random(1)
    kills = 0
    while kills < 20:
        # At this interval, a run spends much of its time saving.
        with wordkiln.start(*arguments, "-o", "m.wk", "--checkpoint-every", "0.001s") as process:
            assert "read" in process.stderr.readline()
            time.sleep(rng.uniform(0, 0.02))
            process.kill()
        assert process.returncode in (0, -signal.SIGKILL)
        kills += process.returncode != 0
        for path in tmp_path.iterdir():
            wordkiln("info", path)
    wordkiln(*arguments, "-o", "m.wk")
    assert (tmp_path / "m.wk").read_bytes() == (tmp_path / "unbroken.wk").read_bytes()


def test_a_save_that_fails_leaves_the_old_model_and_checkpoint_whole(wordkiln, data, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    arguments = (*training(data, "skipgram", 2), "-o", "m.wk")
    old = {"m.wk": "the old model", "m.wk.ckpt": "the old checkpoint"}
    for name, text in old.items():
        (tmp_path / name).write_text(text)
    assert "m.wk: cannot write" in wordkiln.error(*arguments, preexec_fn=limit_files)
    assert "m.wk.ckpt: cannot write" in wordkiln.error(*arguments, "--checkpoint-every", "1epoch",
                                                       preexec_fn=limit_files)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == old


def test_a_run_that_would_lose_a_checkpoint_says_so_first(wordkiln, data, tmp_path):
    arguments = (*training(data, "skipgram", 1), "-o", "m.wk")
    assert "--resume" not in wordkiln(*arguments).stderr
    (tmp_path / "m.wk").rename(tmp_path / "m.wk.ckpt")
    assert "finished model" in wordkiln.error(*arguments, "--resume")
    assert "add --resume" in wordkiln(*arguments).stderr.splitlines()[0]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_a_checkpoint_that_works_as_a_model(wordkiln, data, tmp_path, how):
    status, errors = stop_at_first_checkpoint(wordkiln, training(data, "skipgram", 1000), how)
    assert status == 128 + how and "--resume" in errors
    assert not (tmp_path / "m.wk").exists()
    wordkiln("export", "m.wk.ckpt", "m.txt", "--format", "glove")
    assert len((tmp_path / "m.txt").read_text().splitlines()) == 55


def test_resuming_with_other_options_or_data_is_refused(wordkiln, data, corpus, tmp_path):
    arguments = training(data, "skipgram", 1000)
    stop_at_first_checkpoint(wordkiln, arguments, signal.SIGTERM)
    saved = (tmp_path / "m.wk.ckpt").read_bytes()
    message = wordkiln.error(*arguments, "-o", "m.wk", "--resume", "--window", 3, status=2)
    assert "window was '5' and is now '3'" in message
    other_data = ("train", "-i", corpus, *arguments[3:])
    assert "input data" in wordkiln.error(*other_data, "-o", "m.wk", "--resume")
    assert (tmp_path / "m.wk.ckpt").read_bytes() == saved


def test_early_stopping_cannot_resume_with_other_validation(wordkiln, data, corpus):
    arguments = training(data, "lm", 1000)
    stop_at_first_checkpoint(wordkiln, arguments, signal.SIGTERM)
    assert "`valid`" in wordkiln.error(*arguments, "-o", "m.wk", "--resume", "--valid", corpus)


def test_an_output_that_could_not_be_resumed_is_refused(wordkiln, data, corpus):
    assert "input folder" in wordkiln.error("train", "-i", data, "-o", data / "m.wk", status=2)
    assert "checkpoint" in wordkiln.error("train", "-i", corpus, "-o", "/dev/null", "--resume",
                                          status=2)


def test_validation_and_checkpoints_change_no_weight(wordkiln, data, tmp_path):
    (tmp_path / "pairs.tsv").write_text("oak\telm\t9\noak\tsun\t1\nsail\tmast\t8\n")
    arguments = (*training(data, "skipgram", 3), "--threads", 1)
    wordkiln(*arguments, "-o", "plain.wk")
    wordkiln(*arguments, "-o", "watched.wk", "--valid", "pairs.tsv", "--checkpoint-every", "1epoch")
    assert wordkiln("vectors", "plain.wk", stdin="oak\n").stdout == \
        wordkiln("vectors", "watched.wk", stdin="oak\n").stdout


@pytest.mark.parametrize("kind", RUNS)
def test_deterministic_runs_agree_on_any_threads_and_across_a_resume(
        wordkiln, data, tmp_path, kind):
    arguments = (*training(data, kind, 40 if kind in SUPERVISED else 4), "--deterministic")
    wordkiln(*arguments, "-o", "one.wk", "--threads", 1)
    stop_at_first_checkpoint(wordkiln, (*arguments, "--threads", 2), signal.SIGKILL)
    wordkiln(*arguments, "-o", "m.wk", "--threads", 5, "--resume")
    assert (tmp_path / "m.wk").read_bytes() == (tmp_path / "one.wk").read_bytes()
    if kind in ("skipgram", "cbow"):
        assert topic_purity(wordkiln, "m.wk") == 1


def start_ranks(folder, ranks, *arguments):
    return subprocess.Popen(on_ranks(ranks, *arguments), cwd=folder, stdin=subprocess.DEVNULL,
                            stderr=subprocess.PIPE, text=True)


def run_ranks(folder, ranks, *arguments, status=0):
    with start_ranks(folder, ranks, *arguments) as job:
        errors = job.communicate(timeout=TIMEOUT)[1]
    assert job.returncode == status, errors
    return errors


@needs_mpi
@pytest.mark.parametrize("kind", ["skipgram", "classifier", "lm"])
def test_ranks_train_one_model_and_only_one_speaks(wordkiln, data, tmp_path, kind):
    errors = run_ranks(tmp_path, 2, *training(data, kind, 3), "-o", "m.wk")
    assert errors.count("saved m.wk") == 1 and "each of 2 ranks sent" in errors
    if kind == "skipgram":
        assert topic_purity(wordkiln, "m.wk") == 1
    else:
        best = wordkiln("predict", "m.wk", "-k", 12, stdin="oak elm ash\n").stdout.split("\t")[::2]
        assert best[0] == "trees" if kind in SUPERVISED else set(best) & set(TOPICS["trees"])


@needs_mpi
def test_a_failure_on_every_rank_gives_one_message(tmp_path):
    errors = run_ranks(tmp_path, 3, "train", "-i", "absent.txt", "-o", "m.wk", status=1)
    assert errors.count("wordkiln: error:") == 1 and "absent.txt" in errors


@needs_mpi
def test_a_failure_on_one_rank_ends_the_job_with_its_message(data, tmp_path):
    good = (*training(data, "skipgram", 3), "-o", "m.wk")
    errors = run_ranks(tmp_path, 1, *good, ":", "-np", 1, BINARY, *good, "--valid", "absent.tsv",
                       status=1)
    assert errors.count("wordkiln: error:") == 1 and "rank 1: absent.tsv" in errors


@needs_mpi
def test_a_job_whose_rank_is_killed_resumes_on_other_ranks(wordkiln, data, tmp_path):
    arguments = (*training(data, "skipgram", 12), "-o", "m.wk", "--checkpoint-every", "1epoch")
    with start_ranks(tmp_path, 2, *arguments) as job:
        wait_until((tmp_path / "m.wk.ckpt").exists, job)
        with open(f"/proc/{job.pid}/task/{job.pid}/children") as ranks:
            os.kill(int(ranks.read().split()[-1]), signal.SIGKILL)
        job.communicate(timeout=TIMEOUT)
    assert job.returncode != 0 and not (tmp_path / "m.wk").exists()
    assert "resuming" in run_ranks(tmp_path, 3, *arguments, "--resume")
    assert topic_purity(wordkiln, "m.wk") == 1


@needs_mpi
def test_ranks_with_other_text_or_options_are_refused(data, corpus, tmp_path):
    good = (*training(data, "skipgram", 3), "-o", "m.wk")
    good = (*good, "--loss", "hsigmoid")
    other_text = ("train", "-i", corpus, *good[3:])
    for other, status, expected in [(other_text, 1, "rank 1 read other text"),
                                    ((*good, "--min-count", 9), 2, "min_count 9"),
                                    ((*good, "--tree", "balanced"), 2, "tree balanced")]:
        errors = run_ranks(tmp_path, 1, *good, ":", "-np", 1, BINARY, *other, status=status)
        assert errors.count("wordkiln: error:") == 1 and expected in errors


@needs_mpi
def test_ranks_pause_within_an_epoch_and_one_process_goes_on(wordkiln, data, tmp_path):
    arguments = (*training(data, "skipgram", 12), "-o", "m.wk")
    with start_ranks(tmp_path, 3, *arguments, "--checkpoint-every", "0.001s") as job:
        wait_until((tmp_path / "m.wk.ckpt").exists, job)
        shutil.copy(tmp_path / "m.wk.ckpt", tmp_path / "early")
        job.terminate()
        job.communicate(timeout=TIMEOUT)
    (tmp_path / "early").replace(tmp_path / "m.wk.ckpt")
    assert "resuming" in wordkiln(*arguments, "--resume").stderr
    assert topic_purity(wordkiln, "m.wk") == 1


@needs_mpi
def test_deterministic_ranks_agree_on_any_threads(data, tmp_path):
    for threads in (1, 2):
        run_ranks(tmp_path, 2, *training(data, "skipgram", 2), "--deterministic",
                  "--threads", threads, "-o", f"{threads}.wk")
    assert (tmp_path / "1.wk").read_bytes() == (tmp_path / "2.wk").read_bytes()
