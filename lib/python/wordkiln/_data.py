"""The kinds of data that users have, as the library's sources of records."""

import math
import numbers
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from typing import Any, Protocol

import numpy as np

from . import _native
from ._options import FilePath, path_bytes


class ArrowStream(Protocol):
    """A table of pandas, Polars, pyarrow or any other library with this method."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class SparseMatrix(Protocol):
    """One of SciPy's."""

    def tocsr(self) -> Any: ...


Texts = os.PathLike[str] | Iterable[Any] | ArrowStream | SparseMatrix
Data = str | Texts
Labels = Iterable[Any]

_LABEL_PREFIX = "__label__"
_NO_OPTIONS = _native.InputOptions([])


def _is_instance(data: object, module: str, name: str) -> bool:
    """Without importing the module: if nobody has, nothing is of its types."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def is_missing(value: object) -> bool:
    if isinstance(value, (float, np.floating)):
        return math.isnan(value)
    return value is None or type(value).__name__ == "NAType"


def paths_in(data: Any) -> list[FilePath] | None:
    """The files that `data` names, if it does."""
    if isinstance(data, (str, os.PathLike)):
        return [data]
    if isinstance(data, (list, tuple)) and data and isinstance(data[0], os.PathLike):
        return list(data)
    return None


def _items_of(what: str, items: Any) -> Iterable[Any]:
    """`items` in a form that the library may read again, or else as an iterator."""
    if isinstance(items, (str, bytes, Mapping)) or not (
            isinstance(items, Iterable) or hasattr(items, "__getitem__")):
        raise TypeError(f"{what}, not {type(items).__name__}")
    if hasattr(items, "to_pylist"):  # pyarrow's own items are not Python's
        return list(items.to_pylist())
    return items if isinstance(items, (Sequence, np.ndarray)) else iter(items)


def _size_of(data: Any) -> int | None:
    if hasattr(data, "tocsr"):
        return int(data.shape[0])
    return len(data) if isinstance(data, Sized) and paths_in(data) is None else None


def _sparse_source(matrix: Any) -> _native.Source:
    rows = matrix.tocsr()
    if len(rows.shape) != 2 or rows.shape[1] > 2**32:
        raise ValueError(f"a sparse matrix needs rows, and up to 2**32 columns, not {rows.shape}")
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return _native.from_sparse(np.ascontiguousarray(rows.indptr, np.int64),
                               np.ascontiguousarray(rows.indices, np.uint32),
                               np.ascontiguousarray(rows.data, np.float32))


def _table_of_frame(frame: Any) -> Any:
    import pyarrow

    def column_of(cells: Any) -> Any:
        try:
            return pyarrow.array(cells, from_pandas=True)
        except (pyarrow.ArrowException, UnicodeError, OverflowError):  # a mix of types, say
            return pyarrow.array([None if is_missing(cell) else str(cell).encode(errors="replace")
                                  for cell in cells], pyarrow.large_binary())

    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    return pyarrow.table([column_of(cells) for _, cells in frame.items()],
                         names=[str(name) for name in frame.columns])


def _table_in(data: Any) -> Any:
    """What gives `data`'s Arrow stream, or None if it is to be iterated."""
    if _is_instance(data, "pandas", "Series"):  # which needs no pyarrow that way
        return None
    if _is_instance(data, "pandas", "DataFrame"):
        return _table_of_frame(data)
    if _is_instance(data, "datasets", "Dataset"):
        import pyarrow
        tables = data.with_format("arrow")
        return pyarrow.RecordBatchReader.from_batches(
            tables[:0].schema,
            (batch for table in tables.iter(10_000) for batch in table.to_batches()))
    return data if hasattr(data, "__arrow_c_stream__") else None


def _unlabelled_source(data: Any, reading: _native.InputOptions) -> _native.Source:
    if (paths := paths_in(data)) is not None:
        return _native.from_files([path_bytes(path) for path in paths], reading)
    if hasattr(data, "tocsr"):
        return _sparse_source(data)
    if (table := _table_in(data)) is not None:
        return _native.from_arrow(table.__arrow_c_stream__(), reading)
    texts = _items_of("the data must be a path, an iterable of texts, a table or a sparse matrix",
                      data)
    return _native.from_texts(texts, _size_of(data))


def label_name(label: object) -> str:
    """As a file or a table would spell it. A missing label's is empty."""
    if isinstance(label, bytes):
        label = label.decode(errors="surrogateescape")
    if isinstance(label, str):
        return label.removeprefix(_LABEL_PREFIX) if label.strip() else ""
    if is_missing(label):
        return ""
    if isinstance(label, (bool, np.bool_)):
        return "true" if label else "false"
    if isinstance(label, numbers.Real):  # pandas makes 1.0 of 1 in a column with gaps
        return str(label).removesuffix(".0")
    raise TypeError("a label must be a str or a number, a list of them or a dict of shares, not "
                    + type(label).__name__)


def _label_names(labels: object) -> list[str] | dict[str, float]:
    if isinstance(labels, Mapping):
        return {name: float(share) for label, share in labels.items()
                if (name := label_name(label)) and share is not None}
    several = labels if isinstance(labels, (list, tuple, set, frozenset, np.ndarray)) else [labels]
    return [name for label in several if (name := label_name(label))]


class _LabelNames:
    def __init__(self, labels: Iterable[object]) -> None:
        self._labels = labels

    def __iter__(self) -> Iterator[list[str] | dict[str, float]]:
        return map(_label_names, self._labels)


def _marks_labels(labels: object) -> bool:
    """Whether it has a column of 0 or 1 for each label, as scikit-learn does it."""
    return (isinstance(labels, np.ndarray) and labels.ndim == 2 and labels.shape[1] > 1
            and labels.dtype.kind in "fiub" and bool(np.isin(labels, (0, 1)).all()))


def _check_one_each(what: str, values: object, size: int | None) -> None:
    if size is not None and isinstance(values, Sized) and len(values) != size:
        raise ValueError(f"there are {size} texts but {len(values)} {what}; give one for each text")


def source_of(data: Data, labels: Labels | None = None,
              reading: _native.InputOptions = _NO_OPTIONS,
              weights: Iterable[float] | None = None) -> _native.Source:
    source = _unlabelled_source(data, reading)
    size = _size_of(data)
    if weights is not None:
        values = [float(item) for item in _items_of("`weights` must be numbers", weights)]
        _check_one_each("weights", values, size)
        source = _native.with_weights(source, values, size, reading)
    if labels is not None:  # last, as it may skip a record
        if hasattr(labels, "columns") or hasattr(labels, "tocsr"):
            raise TypeError("`labels` must have an item for each text, and cannot be a table")
        if isinstance(labels, str):
            raise TypeError("`labels` must have an item for each text, not str; to name a column, "
                            f"give label_field={labels!r:.60} and model='classifier'")
        if _marks_labels(labels):
            labels = [np.flatnonzero(row) for row in labels]
        items = _items_of("`labels` must have an item for each text", labels)
        _check_one_each("labels", labels, size)
        names = _LabelNames(items)
        source = _native.with_labels(
            source, iter(names) if isinstance(items, Iterator) else names, size, reading)
    return source


def sources_of(data: Data, labels: Labels | None,
               reading: _native.InputOptions) -> list[_native.Source]:
    """As `source_of`, but each file stays apart."""
    if labels is None and (paths := paths_in(data)) is not None:
        return _native.source_for_each_file([path_bytes(path) for path in paths], reading)
    return [source_of(data, labels, reading)]


def is_one_text(texts: object) -> bool:
    return isinstance(texts, (str, bytes)) or is_missing(texts)


def queries_of(texts: Any, reading: _native.InputOptions) -> _native.Source:
    """As `source_of`, but a str is a text and not a path."""
    return source_of([texts] if is_one_text(texts) else texts, None, reading)


def rows_of_pairs(data: Any) -> Any:
    """Rated pairs of texts, with each row's cells as a record's tokens."""
    if paths_in(data) is not None:
        return data
    if hasattr(data, "itertuples"):
        data = [data.columns, *data.itertuples(index=False)]
    rows = data.to_pylist() if hasattr(data, "to_pylist") else list(data)
    if rows and isinstance(rows[0], Mapping):
        rows = [list(rows[0]), *([row.get(key) for key in rows[0]] for row in rows)]
    if any(isinstance(row, (str, bytes)) for row in rows):
        raise TypeError("each sentence pair must be a row of two texts and a rating, not one str")
    return [[" " if cell is None else str(cell) or " " for cell in row] for row in rows]
