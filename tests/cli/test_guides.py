"""Runs the commands that the manual shows, on small stand-ins for the files that they name."""

import json
import os
import re
import shutil
import subprocess

import pytest

from support import BINARY, ROOT, TIMEOUT, TOPICS, Program, topic_lines

LABELS = dict(zip(TOPICS, ["en", "spam", "good", "billing", "shipping"]))
MODEL = re.compile(r"[\w.-]+\.(?:wk|bin|ftz)(?!\S)")
CLASSIFIER = re.compile("tickets|quality|lid")


def commands_in(page):
    blocks = "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))
    return re.findall(r"^(?:echo .* \| )?wordkiln .*", blocks.replace("\\\n", ""), re.MULTILINE)


PAGES = [page for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
         if commands_in(page) and page.name != "curating.md"]  # which has a test of its own


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand_ins")
    rows = [(LABELS[topic], line) for topic, line in topic_lines(200)]
    asked = " ".join(word for page in PAGES for command in commands_in(page)
                     for word in command.split() if word.isalpha())
    records = "".join(
        json.dumps({"id": n, "text": line, "body": line, "items": line.split()}) + "\n"
        for n, (_, line) in enumerate(rows))
    (folder / "crawl").mkdir()
    for names, text in {
        "corpus.txt": "".join(line + "\n" for _, line in rows) + (asked + "\n") * 5,
        "tickets.csv test.csv": "text,label\n" + "".join(f"{b},{a}\n" for a, b in rows),
        "new.jsonl held-out.jsonl pages.jsonl.zst crawl/0.jsonl.zst": records,
        "pairs.tsv wordsim353.tsv": "oak\telm\t9\noak\tsail\t1\nharp\toboe\t8\nharp\tsun\t2\n",
        "sentence-pairs.csv": "".join(f"{line},{rows[0][1]},{n}\n"
                                      for n, (_, line) in enumerate(rows)),
        "questions-words.txt": ": kinds\noak elm harp oboe\n",
    }.items():
        for name in names.split():
            (folder / name).write_text(text)
    Program(folder)("train", "-i", "corpus.txt", "-o", "vectors", "--char-ngrams", "3-4",
                    "--buckets", 1000)
    Program(folder)("train", "--model", "classifier", "-i", "tickets.csv", "-o", "classifier")
    return folder


def make_model(wordkiln, name):
    is_classifier = CLASSIFIER.match(name)
    source = "classifier" if is_classifier else "vectors"
    if name.endswith(".wk"):
        shutil.copy(wordkiln.folder / source, wordkiln.folder / name)
        return
    if is_classifier:
        source = "compatible"
        wordkiln("train", "--model", "classifier", "--compatible", "fasttext", "-i", "tickets.csv",
                 "-o", source, "--buckets", 1000)
    wordkiln("export", source, name, "--format", "fasttext")


def test_the_guide_to_curating_keeps_the_pages_that_teach(wordkiln, tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data")
    shutil.copytree(ROOT / "data/curate/crawl", tmp_path / "crawl")
    pages = [json.loads(line) for path in sorted(tmp_path.glob("crawl/*"))
             for line in path.read_text().splitlines()]
    (tmp_path / "reference.txt").write_text("".join(
        page["text"] + "\n" for page in pages if page["id"] != 12) * 5)
    wordkiln("train", "--model", "classifier", "--compatible", "fasttext", "--buckets", 1000,
             "-i", "-", "-o", "lid.176.ftz", stdin="".join(
                 f"__label__{'de' if page['id'] in (5, 13) else 'en'} {page['text']}\n"
                 for page in pages) * 5)
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/curating.md").read_text(), re.M | re.S)
    subprocess.run(["bash", "-euc", "".join(blocks)], cwd=tmp_path, check=True, timeout=TIMEOUT,
                   env={**os.environ, "PATH": f"{BINARY.parent}:{os.environ['PATH']}"})

    def rows_in(folder):
        return {row["id"]: row for path in tmp_path.glob(f"{folder}/*")
                for row in map(json.loads, path.read_text().splitlines())}

    assert rows_in("best").keys() == {2, 6, 10, 15}
    assert rows_in("clean") and rows_in("clean").keys() <= {2, 6, 10, 15}
    rejects = rows_in("rejects")
    assert (rejects[5]["rejected_by"], rejects[1]["rejected_by"]) == ("english", "grade")
    assert rejects[12]["perplexity"] > 10 * rejects[1]["perplexity"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_of_a_page_work(wordkiln, stand_ins, tmp_path, page):
    shutil.copytree(stand_ins, tmp_path, dirs_exist_ok=True)
    for shipped in ("configs", "data"):
        (tmp_path / shipped).symlink_to(ROOT / shipped)
    environment = {**os.environ, "PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    for command in commands_in(page):
        for name in MODEL.findall(command):
            if not (tmp_path / name).exists() and f"-o {name}" not in command:
                make_model(wordkiln, name)
        result = subprocess.run(re.sub(r"--time \S+", "--time 4s", command), shell=True,
                                cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL,
                                capture_output=True, text=True, timeout=TIMEOUT)
        assert result.returncode == 0, f"{command}\n{result.stderr}"


@pytest.mark.parametrize("job", ["embeddings", "classifier", "curating", "documents", "items",
                                 "python", "fasttext", "gensim"])
def test_the_page_of_a_job_opens_with_something_to_paste(job):
    opening = (ROOT / "docs" / f"{job}.md").read_text().split("\n## ")[0]
    assert "```sh\n" in opening and "```python\n" in opening


def anchors_in(page):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)}


def test_every_link_of_the_manual_leads_somewhere():
    broken = []
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or anchor and anchor not in anchors_in(target):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken
