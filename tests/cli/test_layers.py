"""The source keeps to the layers that docs/architecture.md lists."""

import re

import pytest

from support import ROOT

LIBRARY = ROOT / "lib" / "wordkiln"
API = ROOT / "lib" / "api"
FAMILIES = {"embedding", "classifier", "lm", "fasttext"}


def sources(folder):
    found = [path for path in folder.rglob("*") if path.suffix in (".h", ".cpp")]
    assert found, folder
    return found


def includes(path):
    return re.findall(r'#include ["<]wordkiln/(.*)[">]', path.read_text())


def layers():
    """Each folder's row in the page's table, from the top."""
    table = (ROOT / "docs" / "architecture.md").read_text().split("## Layers")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
    return {name: rank for rank, row in enumerate(rows) for name in re.findall(r"`(\w+)`", row)}


def test_a_folder_includes_only_those_below_it():
    rank = layers()
    assert set(rank) == {path.name for path in LIBRARY.iterdir()}
    for path in sources(LIBRARY):
        own = path.relative_to(LIBRARY).parts[0]
        for name in includes(path):
            other = name.split("/")[0]
            assert other == own or rank.get(other, -1) > rank[own], f"{path} includes {name}"


@pytest.mark.parametrize("client", ["app", "lib/python"])
def test_a_front_end_includes_only_the_public_headers(client):
    used = {name for path in sources(ROOT / client) for name in includes(path)}
    assert "train.h" in used
    assert used <= {path.name for path in (API / "wordkiln").iterdir()}


def test_the_public_headers_need_no_other_library():
    waiting, seen = sources(API / "wordkiln"), set()
    while waiting:
        path = waiting.pop()
        seen.add(path)
        assert set(re.findall(r"#include <(.*[./].*)>", path.read_text())) <= {"stddef.h"}, path
        waiting += {LIBRARY / name for name in includes(path) if "/" in name} - seen
    assert LIBRARY / "data" / "source.h" in seen


def test_the_layers_below_the_model_do_not_know_the_options():
    rank = layers()
    for path in sources(LIBRARY):
        own = path.relative_to(LIBRARY).parts[0]
        if rank[own] > rank["model"] and own != "options":
            assert not re.search(r"\bOptions\b", path.read_text()), path


def test_only_a_family_and_the_registry_know_a_kind():
    for path in sources(LIBRARY) + sources(API):
        if path.parent.name in FAMILIES | {"registry"} or path == LIBRARY / "kind" / "kind.h":
            continue
        assert not re.search(r'\.model [!=]= |[!=]= "(skipgram|cbow|classifier|lm)"',
                             path.read_text()), path
        if path.parent != API and API not in path.parents:  # which offers fastText's format
            assert not FAMILIES & {name.split("/")[0] for name in includes(path)}, path
