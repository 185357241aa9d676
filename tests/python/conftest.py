"""Fixtures for the tests of the Python package. Tests must not change the shared ones."""

import signal
import subprocess
import sys
import textwrap

import pytest

import wordkiln
from support import TIMEOUT, Program, topic_lines


def pytest_configure():
    """A shell's background job ignores Ctrl-C, and the tests that send it would then never end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """The program. It and the test run in the test's own folder."""
    monkeypatch.chdir(tmp_path)
    return Program(tmp_path)


@pytest.fixture
def script(tmp_path):
    """Runs Python code in a process of its own, and gives what it prints."""
    def run(code, *arguments):
        (tmp_path / "script.py").write_text(textwrap.dedent(code))
        result = subprocess.run([sys.executable, "script.py", *map(str, arguments)], cwd=tmp_path,
                                capture_output=True, text=True, timeout=TIMEOUT)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout
    return run


@pytest.fixture(scope="session")
def texts():
    return [line for _, line in topic_lines(400)]


@pytest.fixture(scope="session")
def labels():
    return [topic for topic, _ in topic_lines(400)]


@pytest.fixture(scope="session")
def classifier(texts, labels):
    return wordkiln.train(texts, labels)


@pytest.fixture(scope="session")
def embedding():
    return wordkiln.train([line for _, line in topic_lines(3000)], dim=24, subsample=0, threads=1)


@pytest.fixture(scope="session")
def next_words(texts):
    return wordkiln.train(texts, model="lm", dim=16, epochs=2)
