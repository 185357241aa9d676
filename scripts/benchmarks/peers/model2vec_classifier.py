"""Prints the precision of model2vec's classifier for each TRAIN. Usage: MODEL TEST TRAIN...

The files are JSONL with `text` and `label`.
"""

import contextlib
import json
import sys

from model2vec.train import StaticModelForClassification


def read(path: str) -> tuple[list[str], list[str]]:
    with open(path, encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [row["text"] for row in rows], [row["label"] for row in rows]


def main(folder: str, test: str, *draws: str) -> None:
    texts, labels = read(test)
    for draw in draws:
        with contextlib.redirect_stdout(sys.stderr):
            model = StaticModelForClassification.from_pretrained(folder).fit(*read(draw))
        print(sum(model.predict(texts) == labels) / len(labels), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
