"""How a model gets to another process, where it maps the same file if it can."""

import functools
import os
import stat
from typing import NamedTuple

from . import _native


class Origin(NamedTuple):
    """A model's file, as it was when the model was loaded."""

    path: bytes
    inode: int
    size: int
    modified: int

    def is_unchanged(self) -> bool:
        return origin_at(self.path) == self


Loaded = tuple[_native.TrainedModel, Origin | None]


def origin_at(path: bytes) -> Origin | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return Origin(os.path.realpath(path), status.st_ino, status.st_size, status.st_mtime_ns)


def load(path: bytes) -> Loaded:
    origin = origin_at(path)
    trained = _native.TrainedModel(path)
    return trained, origin if origin and origin.is_unchanged() else None


def restore(content: bytes, origin: Origin | None) -> Loaded:
    if origin and origin.is_unchanged() and os.access(origin.path, os.R_OK):
        trained, found = load(origin.path)
        if found == origin:
            return trained, origin
    return _native.TrainedModel.from_bytes(content), None


# A pool sends the model again with each task.
@functools.lru_cache(maxsize=4)
def reopen(origin: Origin) -> _native.TrainedModel:
    trained, found = load(origin.path)
    if found != origin:
        raise _native.DataError(
            f"{os.fsdecode(origin.path)}: the file changed while its model was being sent to this "
            "process; leave it alone until the workers have started")
    return trained
