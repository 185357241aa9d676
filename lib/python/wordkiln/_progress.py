"""What a user sees of work in progress: a bar, their own callback, the log and warnings."""

import inspect
import logging
import shutil
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TextIO

from . import _native
from ._options import count_of

_LOG = logging.getLogger("wordkiln")
_MOST_THREADS = 1024


@dataclass(frozen=True)
class Status:
    """How far a stage of the work has come. A `progress` callable is given these."""

    stage: str
    """Such as "reading" or "epoch 2/5"."""
    fraction: float | None
    """From 0 to 1; None if the data's size is unknown."""
    done: int
    """How many of `unit` have been handled."""
    unit: str
    """Such as "words" or "records"."""
    loss: float | None
    """The recent training loss."""


Progress = bool | Callable[[Status], object] | None


class _Bar:
    """One line that is drawn over and over, below the lines that stay."""

    _WIDTH = 20
    _SECONDS_BETWEEN = 0.2

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._drawn = 0
        self._due = 0.0

    def draw(self, status: Status) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + self._SECONDS_BETWEEN
        line = status.stage
        if status.fraction is not None:
            line += f" [{'#' * int(status.fraction * self._WIDTH):{self._WIDTH}}]"
            line += f" {status.fraction:4.0%}"
        if status.unit:
            line += f"  {status.done:,} {status.unit}"
        if status.loss is not None:
            line += f"  loss {status.loss:.4f}"
        line = line[:shutil.get_terminal_size().columns - 1]
        print("\r" + line.ljust(self._drawn), end="", file=self._stream, flush=True)
        self._drawn = len(line)

    def erase(self) -> None:
        if self._drawn:
            print("\r" + " " * self._drawn, end="\r", file=self._stream, flush=True)
        self._drawn = 0

    def keep(self, line: str) -> None:
        self.erase()
        print(line, file=self._stream, flush=True)


def _bar_for(progress: Progress) -> _Bar | None:
    if progress is not None and progress is not True:
        return None
    if "ipykernel" in sys.modules:  # a notebook shows standard error as if it were a failure
        return _Bar(sys.stdout)
    if sys.stderr is not None and (progress or sys.stderr.isatty()):
        return _Bar(sys.stderr)
    return None


def warn(message: str) -> None:
    """Warns in the name of the first caller outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "wordkiln":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


class _Listener:
    def __init__(self, progress: Progress) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise TypeError(f"`progress` must be True, False or a callable, not {progress!r:.60}")
        self._bar = _bar_for(progress)
        self._callback = progress if callable(progress) else None

    def update(self, stage: str, fraction: float | None, done: int, unit: str,
               loss: float | None) -> None:
        status = Status(stage, fraction, done, unit, loss)
        if self._callback is not None:
            self._callback(status)
        if self._bar:
            self._bar.draw(status)

    def note(self, message: str) -> None:
        if self._bar:
            self._bar.keep(message)
        _LOG.info("%s", message)

    def warn(self, message: str) -> None:
        self.close()
        warn(message)

    def close(self) -> None:
        if self._bar:
            self._bar.erase()


def _thread_count(threads: int | None) -> int:
    count = 0 if threads is None else count_of("threads", threads, least=0)
    if count > _MOST_THREADS:
        raise ValueError(f"`threads` must be 0 to {_MOST_THREADS}, not {count}")
    return count


def quiet(threads: int | None = None) -> _native.Context:
    """A context that only warns."""
    return _native.Context(_Listener(False), _thread_count(threads))


@contextmanager
def reporting(progress: Progress, threads: int | None = None) -> Iterator[_native.Context]:
    """A context that reports as `progress` asks."""
    listener = _Listener(progress)
    try:
        yield _native.Context(listener, _thread_count(threads))
    finally:
        listener.close()
