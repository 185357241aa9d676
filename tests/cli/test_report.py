"""`report`, and its page in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from support import TIMEOUT, TOPICS, topic_lines
from vector_files import binary_vectors, random_vectors

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
HOSTILE = "</script><b>"
needs_browser = pytest.mark.skipif(BROWSER is None, reason="needs Chromium")

PROBE = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
function type(selector, text) {
  all(selector)[0].value = text;
  all(selector)[0].dispatchEvent(new Event("input"));
}
const found = {};
%s
found.requests = performance.getEntriesByType("resource").length;
found.injected = all("b").length;
document.body.dataset.found = JSON.stringify(found);
</script>"""


def data_of(page):
    return json.loads(re.search('type="application/json">(.*?)</script>',
                                page.read_text("utf-8"))[1])


def browse(page, script):
    """Opens the page, runs `script` in it and returns what that stored in `found`."""
    probed = page.with_name("probed.html")
    probed.write_text(page.read_text("utf-8") + PROBE % script, "utf-8")
    result = subprocess.run(
        [BROWSER, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={page.parent / 'profile'}",
         *(["--no-sandbox"] if os.geteuid() == 0 else []),
         "--enable-logging=stderr", "--dump-dom", probed.as_uri()],
        capture_output=True, encoding="utf-8", timeout=TIMEOUT, check=True)
    assert not [line for line in result.stderr.splitlines() if ":CONSOLE" in line]
    found = json.loads(html.unescape(re.search('data-found="(.*?)"', result.stdout)[1]))
    assert (found["requests"], found["injected"]) == (0, 0)
    return found


@pytest.fixture
def classifier_page(wordkiln, tmp_path):
    """Its test file has three wrong labels, at lines 101 to 103."""
    def write(name, rows):
        (tmp_path / name).write_text("".join(
            json.dumps({"text": text, "label": label.replace("sky", HOSTILE)}) + "\n"
            for label, text in rows))

    write("train.jsonl", topic_lines(300))
    write("test.jsonl", [*topic_lines(100, seed=2), ("food", "star moon <!-- comet"),
                         ("food", "orbit sun"), ("unseen", "oak elm ash")])
    wordkiln("train", "--model", "classifier", "-i", "train.jsonl", "-o", "m.wk")
    wordkiln("report", "m.wk", "test.jsonl", "-o", "page.html")
    return tmp_path / "page.html"


def test_a_classifier_report_finds_the_mistakes(wordkiln, classifier_page):
    evaluation, = data_of(classifier_page)["evaluations"]
    tables = {table["name"]: table["rows"] for table in evaluation["tables"]}
    assert evaluation["metrics"][0] == \
        {"name": "precision_at_1", "kind": "fraction", "value": 0.9709}
    assert tables["confusions"] == [["food", HOSTILE, 2], ["unseen", "trees", 1]]
    assert sorted(row[-1] for row in tables["mistakes"]) == [101, 102, 103]
    assert tables["mistakes"] == sorted(tables["mistakes"], key=lambda row: -row[3])
    assert tables["thresholds"][0] == [0, 0.9709, 0.9709]
    assert sum(row[2] for row in tables["calibration"]) == 103

    assert "no record has a label" in \
        wordkiln.error("report", "m.wk", "-", "-o", "x", stdin="oak\n")
    wordkiln.error("report", "m.wk", "test.jsonl", "-o", "test.jsonl", status=2)


@needs_browser
def test_the_table_of_labels_sorts_and_searches(classifier_page):
    found = browse(classifier_page, """
        const labels = () => texts("[data-table=labels] td:first-child");
        all("[data-table=labels] th button")[0].click();
        found.by_name = labels();
        all("[data-table=labels] th button")[2].click();
        found.by_recall = labels();
        type("[data-table=labels] input", "SCRIPT");
        found.searched = labels();
        found.plots = all("svg.chart").length;""")
    assert found["by_name"] == [HOSTILE, "food", "music", "ships", "trees", "unseen"]
    assert found["by_recall"][:2] == ["unseen", "food"]
    assert found["searched"] == [HOSTILE]
    assert found["plots"] == 4


def test_the_map_keeps_topics_together(wordkiln, embedding, tmp_path):
    wordkiln("report", embedding, "-o", "page.html")
    place = {point["word"]: complex(point["x"], point["y"])
             for point in data_of(tmp_path / "page.html")["map"]}
    topic = {word: name for name, words in TOPICS.items() for word in words}
    for word in topic:
        nearest = min(set(topic) - {word}, key=lambda other: abs(place[other] - place[word]))
        assert topic[nearest] == topic[word]


@needs_browser
def test_the_map_finds_a_word_and_its_neighbours(wordkiln, tmp_path):
    (tmp_path / "v").write_bytes(binary_vectors(random_vectors([HOSTILE, *TOPICS["trees"]], 4)))
    wordkiln("report", "v", "-", "-o", "page.html", stdin=f": {HOSTILE}\noak elm ash birch\n")
    found = browse(tmp_path / "page.html", """
        type(".map input", "OAK");
        found.near = texts("#neighbors span");
        found.sections = texts("[data-table=sections] td:first-child");""")
    expected = wordkiln.json("neighbors", "v", "oak", "--json")[0]["neighbors"]
    assert found["near"] == [neighbor["word"] for neighbor in expected]
    assert found["sections"] == [HOSTILE]


def test_a_model_with_no_word_vectors_maps_its_documents(wordkiln, tmp_path):
    (tmp_path / "docs.txt").write_text("".join(line + "\n" for _, line in topic_lines(50)))
    wordkiln("train", "--model", "doc2vec", "--loss", "hsigmoid", "-i", "docs.txt", "-o", "d.wk")
    wordkiln("report", "d.wk", "-o", "d.html")
    assert len(data_of(tmp_path / "d.html")["map"]) == 50
