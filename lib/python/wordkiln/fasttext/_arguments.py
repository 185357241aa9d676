"""fastText's training arguments: their names, order and defaults."""

import dataclasses
import enum
import numbers
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class _Numbered(enum.Enum):
    """Numbered as in fastText's files."""

    def __int__(self) -> int:
        return int(self.value)


class model_name(_Numbered):
    cbow = 1
    skipgram = 2
    supervised = 3


class loss_name(_Numbered):
    hs = 1
    ns = 2
    softmax = 3
    ova = 4


@dataclasses.dataclass(frozen=True)
class Arguments:
    """In the order in which they may be given without their names."""

    input: str = ""
    model: model_name = model_name.skipgram
    lr: float = 0.05
    dim: int = 100
    ws: int = 5
    epoch: int = 5
    minCount: int = 5
    minCountLabel: int = 0
    minn: int = 3
    maxn: int = 6
    neg: int = 5
    wordNgrams: int = 1
    loss: loss_name = loss_name.ns
    bucket: int = 2_000_000
    thread: int = 0  # one for each CPU
    lrUpdateRate: int = 100
    t: float = 1e-4
    label: str = "__label__"
    verbose: int = 2
    pretrainedVectors: str = ""
    seed: int = 0
    autotuneValidationFile: str = ""
    autotuneMetric: str = "f1"
    autotunePredictions: int = 1
    autotuneDuration: int = 300
    autotuneModelSize: str = ""


_NAMES = [field.name for field in dataclasses.fields(Arguments)]
_OLD_NAMES = {"min_count": "minCount", "word_ngrams": "wordNgrams", "label_prefix": "label",
              "lr_update_rate": "lrUpdateRate", "pretrained_vectors": "pretrainedVectors"}
_PATHS = {"input", "pretrainedVectors", "autotuneValidationFile"}
_SUPERVISED = Arguments(model=model_name.supervised, lr=0.1, minCount=1, minn=0, maxn=0,
                        loss=loss_name.softmax)

_Choice = TypeVar("_Choice", bound=enum.Enum)


def _choice(name: str, value: object, choices: type[_Choice]) -> _Choice:
    for choice in choices:
        if value in (choice, choice.name):
            return choice
    raise ValueError(
        f"{name}: expected one of {', '.join(choices.__members__)}, but found {value!r}")


def _converted(name: str, value: Any) -> object:
    usual = getattr(_SUPERVISED, name)
    if isinstance(usual, enum.Enum):
        return _choice(name, value, type(usual))
    if name in _PATHS and isinstance(value, (str, bytes, os.PathLike)):
        return os.fsdecode(value)
    if name == "autotuneModelSize" and isinstance(value, numbers.Integral):
        return str(value)
    accepted = {int: numbers.Integral, float: numbers.Real, str: str}[type(usual)]
    if not isinstance(value, accepted):
        expected = "a path" if name in _PATHS else type(usual).__name__
        raise TypeError(f"{name}: expected {expected}, but found {type(value).__name__}")
    return type(usual)(value)


def with_values(arguments: Arguments, values: Mapping[str, Any]) -> Arguments:
    changes: dict[str, Any] = {name: _converted(name, value) for name, value in values.items()}
    return dataclasses.replace(arguments, **changes)


def _bind(defaults: Arguments, names: Sequence[str], args: Sequence[Any],
          kwargs: Mapping[str, Any]) -> tuple[Arguments, set[str]]:
    if len(args) > len(names):
        raise TypeError(f"expected at most {len(names)} arguments, but found {len(args)}")
    given = dict(zip(names, args))
    for keyword, value in kwargs.items():
        name = _OLD_NAMES.get(keyword, keyword)
        if name not in names:
            raise TypeError(f"unexpected keyword argument {keyword!r}")
        if name in given:
            raise TypeError(f"multiple values for argument {name!r}")
        given[name] = value
    if "input" not in given:
        raise TypeError("missing the argument 'input', the file to train on")
    return with_values(defaults, given), set(given)


def supervised_arguments(args: Sequence[Any],
                         kwargs: Mapping[str, Any]) -> tuple[Arguments, set[str]]:
    """Also gives the names of those that the caller set."""
    return _bind(_SUPERVISED, [name for name in _NAMES if name != "model"], args, kwargs)


def unsupervised_arguments(args: Sequence[Any],
                           kwargs: Mapping[str, Any]) -> tuple[Arguments, set[str]]:
    names = [name for name in _NAMES if not name.startswith("autotune")]
    return _bind(Arguments(), names, args, kwargs)


def with_header(arguments: Arguments, header: Mapping[str, Any]) -> Arguments:
    """`arguments`, with the settings that a model's file holds in place of their own."""
    return with_values(arguments, {**header, "model": model_name(header["model"]),
                                   "loss": loss_name(header["loss"])})
