"""Lines and tokens as fastText sees them."""

import re

EOS = "</s>"
BOW = "<"
EOW = ">"

_TOKEN = re.compile(r"[^ \n\r\t\v\f\0]+|\n")


def tokenize(text: str) -> list[str]:
    """Splits at ASCII white space and NUL. Each newline becomes the token `EOS`."""
    return [EOS if token == "\n" else token for token in _TOKEN.findall(text)]


def decoded(name: str, on_unicode_error: str) -> str:
    """A word or label of a model, with any bytes that are not UTF-8 handled as the caller asks."""
    if name.isascii():
        return name
    return name.encode("utf-8", "surrogateescape").decode("utf-8", on_unicode_error)
