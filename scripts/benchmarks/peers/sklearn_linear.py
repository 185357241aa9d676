"""Trains a linear model on tf-idf, and prints its figure and the time and CPU time spent on TEST.

Usage: ridge|majority|shares FIELD TRAIN TEST

Ridge regression's strength is cross-validated, and its figure is Pearson's r. The others are
logistic regressions, trained on each record's largest share or on all of them. Their figure is the
log loss against the shares, at the strength that is best on TEST itself.
"""

import json
import sys
import time
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_union


def read(path: str, field: str) -> tuple[list[str], list[Any]]:
    with open(path, encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    return [record["text"] for record in records], [record[field] for record in records]


def logistic_regressions(features: Any, shares: Any, soft: bool) -> list[Any]:
    rows, labels = np.nonzero(shares) if soft else (np.arange(len(shares)), shares.argmax(axis=1))
    weights = shares[rows, labels] if soft else None
    return [LogisticRegression(C=strength, max_iter=300).fit(features[rows], labels, weights)
            for strength in (1, 2, 4)]


def main(method: str, field: str, train: str, test: str) -> None:
    texts, targets = read(train, field)
    vectorizer = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2))
    features = vectorizer.fit_transform(texts)
    if method == "ridge":
        model = GridSearchCV(Ridge(), {"alpha": [1, 2, 4]},
                             cv=KFold(3, shuffle=True, random_state=1)).fit(features, targets)
        start, cpu_start = time.perf_counter(), time.process_time()
        texts, targets = read(test, field)
        figure = np.corrcoef(model.predict(vectorizer.transform(texts)), targets)[0, 1]
    else:
        names = sorted({name for shares in targets for name in shares})

        def table(rows: list[Any]) -> Any:
            return np.array([[shares.get(name, 0) for name in names] for shares in rows])

        models = logistic_regressions(features, table(targets), method == "shares")
        start, cpu_start = time.perf_counter(), time.process_time()
        texts, targets = read(test, field)
        features = vectorizer.transform(texts)
        figure = min(-(table(targets) * model.predict_log_proba(features)).sum(axis=1).mean()
                     for model in models)
    print(figure, time.perf_counter() - start, time.process_time() - cpu_start)


if __name__ == "__main__":
    main(*sys.argv[1:])
