"""The options as typed keywords. ../write_keywords.py lists them in _keywords.pyi."""

from typing import TypedDict


class ReadingKeywords(TypedDict, total=False):
    """How records are read."""


class TrainingKeywords(ReadingKeywords, total=False):
    """Every key of a config."""
