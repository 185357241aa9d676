"""What the module `fasttext.util` offers."""

import gzip
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Container, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._model import _FastText

_VECTORS_URL = "https://dl.fbaipublicfiles.com/fasttext/vectors-crawl/"
_ROWS_FOR_AXES = 100_000


def test(predictions: Iterable[Iterable[str]], labels: Iterable[Collection[str]],
         k: int = 1) -> tuple[float, float]:
    """Precision and recall, from each line's `k` predicted labels and its right ones."""
    lines = list(zip(predictions, labels, strict=True))
    hits = sum(label in right for predicted, right in lines for label in predicted)
    return hits / (k * len(lines)), hits / sum(len(right) for _, right in lines)


def find_nearest_neighbor(query: NDArray[Any], vectors: NDArray[Any], ban_set: Container[int],
                          cossims: NDArray[Any] | None = None) -> int:
    """The row outside `ban_set` with the largest product with `query`. `cossims` gets them all."""
    products = np.matmul(vectors, query, out=cossims).astype(np.float64)
    for _ in range(len(products)):
        best = int(products.argmax())
        if best not in ban_set:
            return best
        products[best] = -np.inf
    raise ValueError("every row is in ban_set")


def reduce_model(ft_model: _FastText, target_dim: int) -> _FastText:
    """Projects a model's matrices, in place, on the first principal axes of its input rows."""
    if not 1 <= target_dim <= ft_model.get_dimension():
        raise ValueError(
            f"target_dim: expected 1 to {ft_model.get_dimension()}, but found {target_dim}")
    rows = ft_model.get_input_matrix()
    _, axes = np.linalg.eigh(np.atleast_2d(np.cov(rows[:_ROWS_FOR_AXES], rowvar=False)))
    projection = axes[:, ::-1][:, :target_dim].astype(np.float32)
    rows = rows @ projection
    ft_model.set_matrices(rows, ft_model.get_output_matrix() @ projection)
    return ft_model


def download_model(lang_id: str, if_exists: str = "strict", dimension: int | None = None) -> str:
    """Fetches fastText's Common Crawl vectors into the current folder, and gives the file's name.

    If the file is there, `if_exists` says what to do: "ignore" keeps it, "overwrite" fetches it
    again, and "strict" raises FileExistsError.
    """
    import urllib.request  # which is slow to import

    if not re.fullmatch("[a-z]{2,3}", lang_id):
        raise ValueError(f"lang_id: expected a code such as 'en', but found {lang_id!r}")
    if if_exists not in ("strict", "ignore", "overwrite"):
        raise ValueError(f"if_exists: expected strict, ignore or overwrite, not {if_exists!r}")
    if dimension not in (None, 300):
        raise ValueError("dimension: the vectors have 300; reduce_model makes them shorter")
    name = f"cc.{lang_id}.300.bin"
    if os.path.exists(name) and if_exists != "overwrite":
        if if_exists == "ignore":
            return name
        raise FileExistsError(f"{name} is there already; give if_exists='ignore' or 'overwrite'")
    with (tempfile.TemporaryDirectory(dir=".") as folder,
          urllib.request.urlopen(f"{_VECTORS_URL}{name}.gz") as response):
        with gzip.open(response) as packed, open(os.path.join(folder, name), "wb") as part:
            shutil.copyfileobj(packed, part)
        os.replace(part.name, name)
    return name
