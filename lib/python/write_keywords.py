"""Writes _keywords.pyi, the options as typed keywords, from the library's list of them.

Usage: write_keywords.py FOLDER, where FOLDER holds the extension. It needs no other package.
"""

import importlib
import sys
from pathlib import Path
from typing import Any

HEADER = '''\
"""The options as typed keywords. The build writes this from the library's list of options."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from ._data import Data, Labels
from ._model import Model
from ._options import FilePath
'''

# What Python takes beyond a config's own values.
WIDER_TYPES = {
    "valid": "Data | tuple[Data, Labels]",
    "init": "FilePath | Model",
    "char_ngrams": "str | int | tuple[int, int]",
}


def type_of(option: dict[str, Any]) -> str:
    if option["key"] in WIDER_TYPES:
        return WIDER_TYPES[option["key"]]
    if option["shape"] == "toggle":
        return "bool"
    if option["names_file"]:
        one = "FilePath"
    elif option["choices"]:
        one = f"Literal{option['choices']}"
    else:
        one = {"N": "int", "X": "float"}.get(option["placeholder"], "str")
        words = [word for word in ("auto", "all") if word in option["accepts"].split()]
        if words and one != "str":
            one += f" | Literal{words}"
    return f"{one} | Sequence[{one}]" if option["shape"] == "list" else one


def main(folder: str) -> None:
    sys.path.insert(0, folder)
    options = importlib.import_module("_native").describe_options()
    del sys.path[0]
    lines = [HEADER]
    for name, base, for_reading in (("ReadingKeywords", "TypedDict", True),
                                    ("TrainingKeywords", "ReadingKeywords", False)):
        lines.append(f"class {name}({base}, total=False):")
        for option in options:
            if option["for_reading"] == for_reading:
                lines += [f"    {option['key']}: {type_of(option)} | None",
                          f'    """{option["help"]}"""']
        lines.append("")
    Path(folder, "_keywords.pyi").write_text("\n".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
