"""Prints the micro-F1 of five half-and-half splits, as DeepWalk scores. Usage: VECTORS LABELS"""

import json
import sys

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import ShuffleSplit
from sklearn.multiclass import OneVsRestClassifier

if __name__ == "__main__":
    rows = np.loadtxt(sys.argv[1])
    rows = rows[rows[:, 0].argsort()]
    nodes, labels = np.loadtxt(sys.argv[2], dtype=int, unpack=True)
    known = np.isin(nodes, rows[:, 0])
    truth = np.zeros((len(rows), labels.max()), dtype=bool)
    truth[np.searchsorted(rows[:, 0], nodes[known]), labels[known] - 1] = True
    results = []
    for train, test in ShuffleSplit(5, test_size=0.5, random_state=1).split(rows):
        classifier = OneVsRestClassifier(LogisticRegression(max_iter=200))
        scores = classifier.fit(rows[train, 1:], truth[train]).decision_function(rows[test, 1:])
        # Each node is given as many labels as it has.
        ranks = (-scores).argsort().argsort()
        guess = ranks < truth[test].sum(axis=1, keepdims=True)
        results.append(f1_score(truth[test], guess, average="micro"))
    print(json.dumps(results))
