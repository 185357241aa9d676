"""A tiny file of each kind in each format version, which every later release must open."""

import json

import pytest

from support import ROOT

FOLDER = ROOT / "tests" / "data" / "format-1"
# For each file: a command, its input, and what it printed when the file was written.
CASES = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("name", CASES)
def test_an_old_file_gives_the_results_that_it_gave(wordkiln, name):
    command, stdin, expected = CASES[name]
    printed = wordkiln(command, FOLDER / name, stdin=stdin).stdout.split()
    assert printed[0] == expected[0]
    assert [*map(float, printed[1:])] == pytest.approx([*map(float, expected[1:])], abs=1e-4)
