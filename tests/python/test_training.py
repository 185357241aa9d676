"""Options, progress, stopping and tuning."""

import inspect
import logging
import os
import re
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import wordkiln
from support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore:subsampling keeps only")
ENDLESS = dict(epochs=1_000_000, dim=8)


def test_keywords_lie_over_a_config(tmp_path, texts):
    (tmp_path / "c.yaml").write_text("model: cbow\ndim: 12\nepochs: 1\nwindow: 2\n")
    model = wordkiln.train(texts, config=tmp_path / "c.yaml", dim=np.int64(6), lr=None,
                           char_ngrams=(3, 4), buckets=100, phrases=False)
    assert model.vectors.shape[1] == 6
    assert {"model: cbow", "window: 2", "char_ngrams: 3-4"} <= set(model.config.splitlines())


@pytest.mark.parametrize("options, error, message", [
    (dict(epoch=3), TypeError, "did you mean 'epochs'"),
    (dict(vector_size=3), TypeError, "did you mean 'dim'"),
    (dict(zzzzz=None), TypeError, "unknown key 'zzzzz'"),
    (dict(dim=-1), ValueError, "`dim`"),
    (dict(dim=1.5), ValueError, "`dim`"),
    (dict(dim=True), ValueError, "`dim`"),
    (dict(dim={}), TypeError, "`dim`"),
    (dict(lr=float("nan")), ValueError, "`lr`"),
    (dict(model="skip"), ValueError, "skipgram"),
    (dict(dropout=0.1), ValueError, "not an option of model skipgram"),
    (dict(labels=["a"] * 400, model="cbow"), ValueError, "takes no labels"),
    (dict(input="a.txt"), TypeError, "not both"),
    (dict(progress="yes"), TypeError, "`progress`"),
    (dict(config="absent.yaml"), FileNotFoundError, "absent.yaml"),
    (dict(init="absent.wk"), FileNotFoundError, "absent.wk"),
    (dict(output="absent/m.wk"), FileNotFoundError, "absent/m.wk"),
    (dict(min_count=10**6), wordkiln.DataError, "lower `min_count`"),
])
def test_a_wrong_option_is_named(texts, options, error, message):
    with pytest.raises(error, match=message):
        wordkiln.train(texts, **options)


def test_the_output_cannot_replace_the_input(tmp_path, texts):
    (tmp_path / "a.txt").write_text("\n".join(texts))
    with pytest.raises(ValueError, match="would be lost"):
        wordkiln.train(tmp_path / "a.txt", output=tmp_path / "a.txt")


def test_training_goes_on_from_a_model(embedding):
    model = wordkiln.train(["zebra oak elm"] * 20, init=embedding, epochs=1)
    assert "zebra" in model and "zebra" not in embedding
    assert np.allclose(model["violin"], embedding["violin"], atol=1e-3)


def test_validation_data_may_be_in_memory(tmp_path, texts, labels):
    (tmp_path / "valid.txt").write_text(
        "".join(f"__label__{label} {text}\n" for text, label in zip(texts, labels)))
    for valid in ((texts, labels), tmp_path / "valid.txt", [str(tmp_path / "valid.txt")]):
        model = wordkiln.train(texts, labels, valid=valid, epochs=2)
        assert "precision_at_1" in str(model.info["history"][-1])


def test_every_option_is_in_the_docstring_and_in_the_stub(command):
    flags = set(re.findall(r"^  (?:-\w, ?)?--([\w-]+)", command("train", "--help").stdout, re.M))
    keys = {flag.replace("-", "_") for flag in flags} - {"help", "quiet", "dry_run"}
    assert "min_count" in keys
    stub = (Path(wordkiln.__file__).parent / "_keywords.pyi").read_text()
    assert set(re.findall(r"^    (\w+):", stub, re.M)) == keys
    assert all(f" {key}: " in inspect.getdoc(wordkiln.train) for key in keys)


def test_a_callable_hears_of_progress_on_the_calling_thread(texts, capfd, caplog):
    heard = []
    with caplog.at_level(logging.INFO, "wordkiln"):
        wordkiln.train(texts, progress=lambda status: heard.append((threading.get_ident(), status)))
    assert {thread for thread, _ in heard} == {threading.get_ident()}
    assert heard[-1][1].stage == "epoch 5/5" and heard[-1][1].unit == "words"
    assert "read 4800 words" in caplog.text
    assert capfd.readouterr() == ("", "")


def test_an_exception_in_the_callable_ends_the_work(texts):
    def fail(status):
        raise ZeroDivisionError(status.stage)

    with pytest.raises(ZeroDivisionError):
        wordkiln.train(texts, progress=fail, **ENDLESS)


def test_a_terminal_gets_a_bar_unless_it_is_refused(texts, monkeypatch, capfd):
    wordkiln.train(texts)
    assert capfd.readouterr() == ("", "")
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    wordkiln.train(texts, progress=False)
    assert capfd.readouterr() == ("", "")
    wordkiln.train(texts)
    shown = capfd.readouterr().err
    assert re.search(r"\r[\w /]+ \[[# ]{20}\] +\d+%", shown) and "read 4800 words" in shown


def test_a_warning_names_the_callers_line():
    with pytest.warns(UserWarning, match="differ only in case") as caught:
        wordkiln.train(["a", "b", "c"], ["Spam", "spam", "ham"])
    assert caught[0].filename == __file__


def test_ctrl_c_leaves_a_checkpoint(tmp_path, texts):
    def interrupt(status):
        if status.stage.startswith("epoch"):
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        wordkiln.train(texts, output=tmp_path / "m.wk", progress=interrupt, **ENDLESS)
    assert "oak" in wordkiln.load(tmp_path / "m.wk.ckpt")


def waiting_for_ever():
    yield "oak"
    time.sleep(3600)


@pytest.mark.parametrize("work", [
    lambda model, texts: wordkiln.train(texts, **ENDLESS),
    lambda model, texts: wordkiln.tune(texts, time="1h"),
    lambda model, texts: wordkiln.train(waiting_for_ever()),
    lambda model, texts: model.predict(iter(str, None)),
], ids=["train", "tune", "iterator", "predict"])
def test_other_threads_run_meanwhile_and_ctrl_c_ends_the_work(classifier, texts, work):
    timer = threading.Timer(0.2, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))
    timer.start()  # it needs the GIL to fire
    with pytest.raises(KeyboardInterrupt):
        work(classifier, texts)
    timer.join()


def test_a_daemon_thread_at_work_lets_the_process_end(script):
    script("""
        import threading, time, wordkiln
        model = wordkiln.train(["a b", "c d"], ["x", "y"])
        def serve():
            while True:
                model.predict("a b " * 1000)
        threading.Thread(target=serve, daemon=True).start()
        time.sleep(0.1)
    """)


def test_tune_gives_a_model_and_keeps_what_is_fixed():
    model = wordkiln.tune(ROOT / "data/tickets.csv", model="classifier", time=4, word_ngrams=1,
                          fix="word_ngrams", valid=ROOT / "data/tickets-test.csv")
    assert "word_ngrams: 1" in model.config.splitlines()
    assert model.evaluate(ROOT / "data/tickets-test.csv")["precision_at_1"] > 0.6


def test_validation_files_are_not_taken_for_texts(texts, labels, tmp_path):
    path = tmp_path / "dev.txt"
    path.write_text("\n".join(texts) + "\n")
    with pytest.raises(FileNotFoundError, match="tset.txt"):
        wordkiln.train(texts, model="lm", valid=[str(path), "tset.txt"])
    model = wordkiln.train(texts, labels, valid=(path, labels))
    assert model.info["history"][-1]["validation"][0]["value"] > 0.9
