"""Runs the Python that the manual shows, and checks the package's types as a user would."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import wordkiln
from support import ROOT, TOPICS

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCKS = [pytest.param(block, id=f"{page.stem}-{number}") for page in PAGES for number, block in
          enumerate(re.findall(r"^```python\n(.*?)^```", page.read_text(), re.M | re.S))]
# Too large to install for every run of the tests.
ENGINES = ["datasets", "pyspark", "dask", "safetensors"]
# Otherwise its workers take the Python on the PATH, and it listens on the network.
SPARK = {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}


@pytest.mark.parametrize("block", BLOCKS)
def test_an_example_runs(tmp_path, texts, labels, block):
    for engine in ENGINES:
        if re.search(rf"^(from|import) {engine}", block, re.M):
            pytest.importorskip(engine)
    for shipped in ("configs", "data"):
        shutil.copytree(ROOT / shipped, tmp_path / shipped)
    wordkiln.train(texts, output=tmp_path / "wiki.wk", dim=4, epochs=1, subsample=0)
    (tmp_path / "corpus.txt").write_text("\n".join(texts))
    (tmp_path / "crawl").mkdir()
    (tmp_path / "crawl/0.jsonl").write_text(
        "".join(json.dumps({"text": text}) + "\n" for text in texts))
    languages = dict(zip(TOPICS, ["en", "de", "fr", "es", "it"]))
    wordkiln.train(texts, map(languages.get, labels), compatible="fasttext", buckets=100).quantize(
        tmp_path / "lid.176.ftz")
    (tmp_path / "example.py").write_text(block)
    result = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True,
                            text=True, timeout=300, env={**os.environ, **SPARK})
    assert result.returncode == 0, result.stderr
    if "english" in block:
        assert f"{labels.count('trees')}" in result.stdout or any((tmp_path / "english").iterdir())


def test_a_type_checker_knows_the_options_and_the_results(tmp_path):
    pytest.importorskip("mypy")
    shutil.copytree(Path(wordkiln.__file__).parent, tmp_path / "wordkiln")
    (tmp_path / "user.py").write_text(
        "import wordkiln\n"
        "model = wordkiln.train(['a'], ['b'], dim=8, lr='auto', text_field=['a'], loss='softmax')\n"
        "label: str = model.predict('a')[0][0]\n"
        "score: float = model.predict(['a'])[0][0][1]\n"
        "wordkiln.train('a', epoch=1)\n"
        "wordkiln.train('a', loss='soft')\n")
    printed = subprocess.run([sys.executable, "-m", "mypy", "--follow-imports=silent",
                              "--no-site-packages", "user.py"],
                             cwd=tmp_path, capture_output=True, text=True).stdout
    assert re.findall(r"user.py:(\d+): error", printed) == ["5", "6"], printed


def test_the_stub_of_the_extension_has_its_names():
    stub = (Path(wordkiln.__file__).parent / "_native.pyi").read_text()
    declared = set(re.findall(r"^(?:class|def) ([a-zA-Z]\w*)", stub, re.M))
    assert declared == {name for name in dir(wordkiln._native) if not name.startswith("_")}
