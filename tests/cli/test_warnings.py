"""Runs that would mislead in silence, and the advice that they draw."""

import random
import re
import subprocess

from support import TOPICS, topic_lines

CLASSIFY = ("train", "--model", "classifier", "--threads", 1, "--quiet", "-i", "-")


def test_sentence_markers_are_named_and_the_cure_works(wordkiln, tmp_path):
    lines = [line for _, line in topic_lines(40)]
    (tmp_path / "marked.txt").write_text("".join(f"<s> {line} </s>\n" for line in lines))
    train = ("train", "--model", "lm", "-o", "m.wk", "--dim", 8, "--epochs", 1, "--quiet", "-i")
    cure, = re.findall(r"sed .*", wordkiln(*train, "marked.txt").stderr)
    assert cure in wordkiln("eval", "m.wk", "marked.txt").stderr
    subprocess.run(f"{cure} marked.txt > plain.txt", shell=True, cwd=tmp_path, check=True)
    assert wordkiln(*train, "plain.txt").stderr == ""
    assert wordkiln.json("eval", "m.wk", "plain.txt", "--json")[0]["tokens"] == 40 * 13


def test_a_corpus_without_spaces_is_named(wordkiln, tmp_path):
    rng = random.Random(1)
    words = "我们 今天 学习 自然 语言 处理 模型 数据 训练 结果".split()
    lines = [rng.choices(words, k=8) for _ in range(300)]
    (tmp_path / "raw.txt").write_text("".join("".join(line) + "\n" for line in lines))
    (tmp_path / "split.txt").write_text("".join(" ".join(line) + "\n" for line in lines))
    train = ("train", "-o", "m.wk", "--dim", 4, "--subsample", 0, "--quiet", "-i")
    assert "--tokenizer words" in wordkiln(*train, "raw.txt", status=1).stderr
    assert wordkiln(*train, "raw.txt", "--tokenizer", "words").stderr == ""
    assert wordkiln(*train, "split.txt").stderr == ""
    messages = wordkiln("word2vec", "-train", "raw.txt", "-output", "v", status=1).stderr
    assert "segment" in messages and "tokenizer" not in messages


def test_init_warns_of_the_labels_that_it_would_forget(wordkiln):
    def records(topics, count):
        return "".join(f"__label__{topic} {line}\n"
                       for topic, line in topic_lines(count) if topic in topics)

    wordkiln(*CLASSIFY, "-o", "old.wk", stdin=records(TOPICS, 500))
    again = (*CLASSIFY, "-o", "new.wk", "--init", "old.wk")
    assert "3 of the 5 labels" in wordkiln(*again, stdin=records(["sky", "food"], 500)).stderr
    assert wordkiln(*again, stdin=records(TOPICS, 100)).stderr == ""


def test_a_label_that_fasttext_cannot_name(wordkiln):
    rows = "text,label\n" + "rake spade,garden tools\nfee refund,billing\n" * 10
    wordkiln(*CLASSIFY, "-o", "m.wk", "--compatible", "fasttext", "--buckets", 100, stdin=rows)
    export = ("export", "m.wk", "m.bin", "--format", "fasttext", "--quiet")
    assert "--space-as _" in wordkiln(*export).stderr
    assert wordkiln(*export, "--space-as", "_").stderr == ""
    assert wordkiln("fasttext", "predict", "m.bin", "-", stdin="rake\n").stdout == (
        "__label__garden_tools\n")
