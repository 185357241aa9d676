"""Keywords as the library's settings. Their keys and their help come from its list of options."""

import numbers
import os
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _native

FilePath = str | os.PathLike[str]
Settings = list[tuple[str, list[str | bytes]]]

OPTIONS: dict[str, dict[str, Any]] = {entry["key"]: entry for entry in _native.describe_options()}
READING_KEYS = [key for key, entry in OPTIONS.items() if entry["for_reading"]]


def path_bytes(path: FilePath | bytes | os.PathLike[bytes]) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"a path cannot hold a null character: {path!r:.80}")
    return encoded


def count_of(key: str, value: object, least: int = 1) -> int:
    """Checks an argument that counts something."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"`{key}` must be a whole number, not {value!r:.60}")
    if not least <= int(value) < 2**63:
        raise ValueError(f"`{key}` must be {least} or more, and below 2**63, not {value}")
    return int(value)


def share_of(key: str, value: object) -> float:
    """Checks an argument that is a probability."""
    if not isinstance(value, numbers.Real):
        raise TypeError(f"`{key}` must be a number, not {value!r:.60}")
    if not 0 <= float(value) <= 1:
        raise ValueError(f"`{key}` must be 0 to 1, not {value}")
    return float(value)


def _text_of(key: str, value: object) -> str | bytes:
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if isinstance(value, numbers.Real):
        return str(value)
    if isinstance(value, (str, os.PathLike)):
        return path_bytes(value) if OPTIONS[key]["names_file"] else os.fspath(value)
    raise TypeError(f"`{key}` cannot be {type(value).__name__}: {value!r:.60}")


def _texts_of(key: str, value: object) -> list[str | bytes]:
    if not isinstance(value, (list, tuple)):
        return [_text_of(key, value)]
    if key == "char_ngrams" and len(value) == 2:
        return [f"{value[0]}-{value[1]}"]
    return [_text_of(key, item) for item in value]


def refuse_unknown(key: str) -> TypeError:
    try:
        _native.InputOptions([(key, [])])
    except ValueError as error:  # it knows what other programs call our options
        if "did you mean" in str(error):
            return TypeError(str(error).partition(": ")[2])
    return TypeError(f"unknown key {key!r}; help(wordkiln.train) lists the options")


def settings_of(keywords: Mapping[str, object]) -> Settings:
    """None leaves an option at its default."""
    for key in keywords:
        if key not in OPTIONS:
            raise refuse_unknown(key)
    return [(key, _texts_of(key, value)) for key, value in keywords.items() if value is not None]


def reading_of(keywords: Mapping[str, object]) -> _native.InputOptions:
    for key in keywords:
        if key not in READING_KEYS:
            hint = _native.did_you_mean(key, READING_KEYS)
            raise TypeError(f"unexpected keyword {key!r}{hint}")
    if str(keywords.get("bad_records")).lower() == "reply":
        raise ValueError('only the command `wordkiln predict` replies; use bad_records="skip"')
    return _native.InputOptions(settings_of(keywords))


def help_for(key: str) -> str:
    entry = OPTIONS[key]
    parts = [entry["help"], entry["accepts"] and f"Takes {entry['accepts']}.",
             entry["usual"] and f"Default: {entry['usual']}.", entry["scope"]]
    return " ".join(filter(None, parts))


def describe_options() -> str:
    """Every option, for the end of a docstring."""
    lines = []
    for section in dict.fromkeys(entry["section"] for entry in OPTIONS.values()):
        lines += ["", f"    {section}:"]
        for key in (key for key, entry in OPTIONS.items() if entry["section"] == section):
            lines.append(textwrap.fill(f"{key}: {help_for(key)}", 96, initial_indent=" " * 8,
                                       subsequent_indent=" " * 12))
    return "\n".join(lines) + "\n"
