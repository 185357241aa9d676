"""Lines and tokens as fastText sees them."""

import re

EOS = "</s>"
BOW = "<"
EOW = ">"

_TOKEN = re.compile(r"[^ \n\r\t\v\f\0]+|\n")


def tokenize(text: str) -> list[str]:
    """Splits at ASCII white space and NUL. Each newline becomes the token `EOS`."""
    return [EOS if token == "\n" else token for token in _TOKEN.findall(text)]


def _bytes_of(character: str) -> bytes:
    is_escape = "\udc80" <= character <= "\udcff"
    return character.encode("utf-8", "surrogateescape" if is_escape else "surrogatepass")


def decoded(name: str, on_unicode_error: str) -> str:
    """A word or label of a model, with any bytes that are not UTF-8 handled as the caller asks."""
    if name.isprintable():  # which no surrogate is
        return name
    return b"".join(map(_bytes_of, name)).decode("utf-8", on_unicode_error)
