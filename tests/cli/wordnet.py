"""Real text for the tests: the definitions of WordNet's nouns (Princeton University)."""

import functools
import random
from collections import namedtuple
from pathlib import Path

NOUNS = Path("/usr/share/wordnet/data.noun")

# `category` is one of the 26 that WordNet's lexicographers file nouns under, and `depth` the number
# of broader senses above it.
Sense = namedtuple("Sense", "words text category depth parent")


@functools.cache
def senses():
    """In a random order that is always the same."""
    found = {}
    for line in NOUNS.read_text().splitlines():
        if line.startswith(" "):  # the licence
            continue
        head, text = line.split(" | ", 1)
        fields = head.split()
        words = [word.lower() for word in fields[4:4 + 2 * int(fields[3], 16):2]]
        parents = [after for mark, after in zip(fields, fields[1:]) if mark in ("@", "@i")]
        found[fields[0]] = Sense(words, text.strip(), fields[1], 0, parents[0] if parents else None)

    def depth(sense):
        return 1 + depth(found[sense.parent]) if sense.parent else 0

    return random.Random(1).sample([sense._replace(depth=depth(sense)) for sense in found.values()],
                                   len(found))
