"""Tasks of a launcher that MPI does not join, played by their environment."""

import os
import signal

import pytest

from support import wait_until

TRAIN = ("train", "--dim", 8, "--epochs", 1, "--subsample", 0, "--threads", 1)


def srun(rank, step=0):
    return {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": str(step), "SLURM_STEP_NUM_TASKS": "4",
            "SLURM_PROCID": str(rank)}


def test_tasks_do_not_overwrite_one_output(wordkiln, corpus, tmp_path):
    def command(seed):
        return *TRAIN, "-i", corpus, "-o", "m.wk", "--seed", seed

    assert "launcher" in wordkiln(*command(1), env=srun(2)).stderr
    saved = (tmp_path / "m.wk").read_bytes()
    assert "task 2 writes this too" in wordkiln.error(*command(2), env=srun(0))
    assert (tmp_path / "m.wk").read_bytes() == saved
    wordkiln(*command(2), env=srun(0, step=1))
    assert (tmp_path / "m.wk").read_bytes() != saved


def test_a_drop_in_does_not_either(wordkiln, corpus):
    command = ("fasttext", "cbow", "-input", corpus, "-output", "m", "-dim", 4, "-bucket", 10)
    wordkiln(*command, env={"PMI_SIZE": "2", "PMI_RANK": "0"})
    assert "task 0 writes" in wordkiln.error(*command, env={"PMI_SIZE": "2", "PMI_RANK": "1"})


def test_independent_tasks_each_save(wordkiln, corpus, tmp_path):
    for rank in range(2):
        wordkiln(*TRAIN, "-i", corpus, "-o", f"{rank}.wk", env=srun(rank))
    assert (tmp_path / "0.wk").read_bytes() == (tmp_path / "1.wk").read_bytes()


def test_a_batch_script_is_not_several_tasks(wordkiln, corpus):
    script = {"SLURM_JOB_ID": "7", "SLURM_NTASKS": "4", "SLURM_PROCID": "0"}
    assert "warning" not in wordkiln(*TRAIN, "-i", corpus, "-o", "m.wk", env=script).stderr


@pytest.mark.skipif(os.cpu_count() == 1, reason="needs a core to leave idle")
def test_a_rank_that_is_bound_to_one_core_says_so(wordkiln, corpus):
    def messages(*flags, **options):
        return wordkiln("train", "-i", corpus, "-o", "m.wk", "--dim", 8, *flags, **options,
                        preexec_fn=lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))}))

    rank = {"OMPI_COMM_WORLD_SIZE": "1", "OMPI_COMM_WORLD_RANK": "0"}
    assert "--bind-to none" in messages(env=rank).stderr
    assert "bound" not in messages("--threads", 1, env=rank).stderr + messages().stderr


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGUSR1])
def test_a_launched_run_leaves_a_checkpoint_unasked(wordkiln, corpus, tmp_path, stop):
    with wordkiln.start(*TRAIN, "-i", corpus, "-o", "m.wk", "--epochs", 100_000, "--deterministic",
                        env={**os.environ, **srun(0)}) as task:
        wait_until((tmp_path / "m.wk.ckpt").exists, task)
        task.send_signal(stop)
        task.communicate()
    assert task.returncode == (-stop if stop == signal.SIGKILL else 128 + stop)
    assert 0 < wordkiln.json("info", "m.wk.ckpt", "--json")[0]["progress"] < 1
