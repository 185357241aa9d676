"""Fixtures for the tests that run the real program."""

import pytest

from support import Program, write_topic_corpus


@pytest.fixture
def wordkiln(tmp_path):
    """The program, run in the test's own folder."""
    return Program(tmp_path)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A text file in which each line keeps to one of `support.TOPICS`."""
    return write_topic_corpus(tmp_path_factory.mktemp("corpus") / "topics.txt")


@pytest.fixture(scope="session")
def embedding(corpus, tmp_path_factory):
    """A small skip-gram model of `corpus`. Tests must not change it."""
    folder = tmp_path_factory.mktemp("embedding")
    Program(folder)("train", "-i", corpus, "-o", "topics.wk", "--dim", 24, "--subsample", 0,
                    "--threads", 1)
    return folder / "topics.wk"
