"""Fast word vectors, text classifiers and next-word models on CPUs.

>>> model = wordkiln.train(texts, labels, model="classifier")
>>> model.predict("my parcel is late")
[('shipping', 0.93)]
"""

from ._filter import filter
from ._model import Model, load
from ._native import DataError, __version__
from ._progress import Status
from ._search import DocumentIndex
from ._training import audit, train, tune

__all__ = ["DataError", "DocumentIndex", "Model", "Status", "__version__", "audit", "filter",
           "load", "train", "tune"]
