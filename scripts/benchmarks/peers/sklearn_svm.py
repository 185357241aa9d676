"""Trains a linear SVM on tf-idf and prints its precision at 1. Usage: TRAIN TEST [words]

Both files have fastText's form. It also prints the seconds and the CPU seconds spent on TEST.
With `words` it has no character n-grams, and no features that only one record has.
"""

import sys
import time

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

PREFIX = "__label__"


def read(path: str) -> tuple[list[str], list[list[str]]]:
    with open(path, encoding="utf-8") as lines:
        records = [line.split() for line in lines]
    return ([" ".join(word for word in words if not word.startswith(PREFIX)) for words in records],
            [[word for word in words if word.startswith(PREFIX)] for words in records])


def main(train: str, test: str, features: str = "all") -> None:
    texts, labels = read(train)
    binarizer = MultiLabelBinarizer()
    model = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2) if features == "words" else
        make_union(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
                   TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)),
        OneVsRestClassifier(LinearSVC(C=0.5, dual=True)))
    model.fit(texts, binarizer.fit_transform(labels))
    start, cpu_start = time.perf_counter(), time.process_time()
    texts, labels = read(test)
    guesses = binarizer.classes_[model.decision_function(texts).argmax(axis=1)]
    right = sum(guess in truth for guess, truth in zip(guesses, labels))
    print(right / len(labels), time.perf_counter() - start, time.process_time() - cpu_start)


if __name__ == "__main__":
    main(*sys.argv[1:])
