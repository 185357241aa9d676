"""`wordkiln.audit`."""

import json
from pathlib import Path

import wordkiln


def test_it_gives_what_the_command_prints(command, texts, labels):
    wrong = ["sky" if labels[0] != "sky" else "food", *labels[1:]]
    Path("a.jsonl").write_text("".join(
        json.dumps({"n": 100 + n, "text": text, "label": label}) + "\n"
        for n, (text, label) in enumerate(zip(texts, wrong))))
    found = wordkiln.audit("a.jsonl", k=3, id_field="n", threads=1)
    assert found == command.json("audit", "-i", "a.jsonl", "-k", 3, "--id-field", "n",
                                 "--threads", 1, "--format", "jsonl")
    assert (found[0]["id"], found[0]["suggested"]) == (100, labels[0])
    everything = wordkiln.audit(iter(texts), wrong, k=-1, threads=1)
    assert len(everything) == len(texts) and everything[0] == {**found[0], "id": 1}
