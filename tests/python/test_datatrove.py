"""The step for datatrove, in a real pipeline."""

import json

from datatrove.data import Document
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter

import wordkiln
from wordkiln.datatrove import WordkilnFilter


def records_in(folder):
    return [json.loads(line) for path in sorted(folder.iterdir())
            for line in path.read_text().splitlines()]


def test_two_workers_keep_what_filter_keeps(tmp_path, classifier, texts):
    classifier.save(tmp_path / "m.wk")
    (tmp_path / "in").mkdir()
    for shard in range(2):
        (tmp_path / "in" / f"{shard}.jsonl").write_text(
            "".join(json.dumps({"text": text}) + "\n" for text in texts[shard::2]))
    rules = dict(keep={"trees": 0.6, "sky": 0.5}, drop="sky:0.9", annotate="topic")
    wordkiln.filter(classifier, tmp_path / "in", tmp_path / "expected", **rules)

    dropped = JsonlWriter(str(tmp_path / "dropped"), compression=None)
    LocalPipelineExecutor(
        [JsonlReader(str(tmp_path / "in")),
         WordkilnFilter(tmp_path / "m.wk", exclusion_writer=dropped, **rules),
         JsonlWriter(str(tmp_path / "kept"), compression=None)],
        tasks=2, workers=2, logging_dir=str(tmp_path / "logs")).run()

    kept, expected = records_in(tmp_path / "kept"), records_in(tmp_path / "expected")
    assert kept and [row["text"] for row in kept] == [row["text"] for row in expected]
    assert kept[0]["metadata"]["topic"].keys() == expected[0]["topic"].keys()
    reasons = [row["metadata"]["filter_reason"] for row in records_in(tmp_path / "dropped")]
    assert set(reasons) == {"keep", "drop"} and len(reasons) + len(kept) == len(texts)


def test_without_a_rule_it_adds_the_best_label(classifier):
    document = Document("oak\nelm", "1")
    assert WordkilnFilter(classifier, annotate="topic").filter(document) is True
    assert document.metadata["topic"] == dict(classifier.predict("oak elm"))
