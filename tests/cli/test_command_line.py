"""Help, flags, configs, the terminal and exit statuses."""

import os
import pty
import re
import signal
import subprocess

import pytest
import yaml

from support import BINARY, ROOT, TIMEOUT


def resolved(wordkiln, *arguments):
    return yaml.safe_load(wordkiln("train", *arguments, "--dry-run").stdout)


def test_every_command_has_help(wordkiln):
    commands = re.findall(r"^  (\S+)  ", wordkiln("--help").stdout, re.MULTILINE)
    assert {"train", "predict"} <= set(commands)
    for command in commands:
        assert command in wordkiln(command, "--help").stdout


def test_version_names_the_instruction_set(wordkiln):
    printed = wordkiln("--version").stdout
    isa = re.fullmatch(r"wordkiln [\d.]+\ninstruction set: (\w+)\n", printed)[1]
    assert isa in wordkiln("--version", env={"WORDKILN_ISA": isa}).stdout
    for arguments in (["--version"], ["train", "--dry-run"]):
        assert "z80" in wordkiln.error(*arguments, env={"WORDKILN_ISA": "z80"}, status=2)


def test_the_options_page_is_current(wordkiln):
    assert (ROOT / "docs" / "options.md").read_text() == wordkiln("manual", "options").stdout, \
        "run: build/wordkiln manual options > docs/options.md"


@pytest.mark.parametrize("arguments, expected", [
    ("", "no command"),
    ("trian", "did you mean 'train'"),
    ("train --epocs 3", "did you mean '--epochs'"),
    ("train --min_count=3", "did you mean '--min-count'"),
    ("train --dim", "--dim"),
    ("train -o --dry-run", "--output: needs a value, but '--dry-run' follows it"),
    ("train --dim -1", "--dim: expected a whole number, 1 to 65536, but found '-1'"),
    ("train --lr nan", "--lr: expected a number"),
    ("train --loss hsigmod", "did you mean 'hsigmoid'"),
    ("train --loss one_vs_all", "model skipgram cannot use one_vs_all"),
    ("train --tree balanced", "--tree: not an option of loss negative_sampling"),
    ("train a.yaml b.yaml", "unexpected argument 'b.yaml'"),
    ("train missing.yaml", "missing.yaml: cannot read the config"),
    ("train -o m.wk", "give -i"),
    ("train -i a.txt", "give -o"),
    ("predict", "MODEL is required"),
])
def test_a_wrong_command_line_is_explained(wordkiln, arguments, expected):
    assert expected in wordkiln.error(*arguments.split(), status=2)


BOMB = "a: &a [x, x, x]\n" + "".join(
    f"{new}: &{new} [{f'*{old}, ' * 9}]\n" for old, new in zip("abcdefghij", "bcdefghijk"))
WRONG_CONFIGS = {
    "misspelt key": ("dim: 8\nepocs: 3", "c.yaml:2: unknown key 'epocs' (did you mean 'epochs'?)"),
    "gensim's key": ("vector_size: 8", "c.yaml:1: unknown key 'vector_size' (did you mean 'dim'?)"),
    "twice": ("min_count: 1\ndim: 8\nmin-count: 2", "c.yaml:3: min_count is given twice"),
    "other model": ("model: classifier\nwindow: 9", "c.yaml:2: window: not an option of model"),
    "negative": ("dim: -1", "c.yaml:1: dim: expected a whole number, 1 to 65536"),
    "huge": ("dim: 1e9", "c.yaml:1: dim: expected a whole number, 1 to 65536"),
    "no negatives": ("negatives: 0", "c.yaml:1: negatives: loss negative_sampling needs 1"),
    "decimal comma": ("lr: 0,05", "decimal point"),
    "list": ("dim: [8, 9]", "c.yaml:1: dim: expected one value"),
    "no value": ("dim:\nseed: 2", "c.yaml:1: 'dim' has no value"),
    "nested": ("model:\n  dim: 8", "c.yaml:2: nested"),
    "broken": ("dim: 8\ninput: a: b", "c.yaml:2: not valid YAML"),
    "two documents": ("dim: 8\n---\ndim: 9", "c.yaml:3: a second YAML document"),
    "stray comma": (",", "c.yaml:1"),
    "a corpus": ("oak elm ash\nsail mast", "give it with -i"),
    "alias bomb": (BOMB, "limit"),
    "wide aliases": (f"output: &a {'x' * 9999}\ninput: [{'*a, ' * 9999}]", "limit of 1 MB"),
    "deep": ("input: " + "[" * 100_000, "limit"),
    "large": ("# comment\n" * 200_000, "limit of 1 MB"),
    "escape codes": ('"\\e[2J": 1', "'\\x1B[2J'"),
}


@pytest.mark.parametrize("text, expected", WRONG_CONFIGS.values(), ids=WRONG_CONFIGS)
def test_a_wrong_config_is_refused_before_data_is_read(wordkiln, tmp_path, text, expected):
    (tmp_path / "c.yaml").write_text(text)
    assert expected in wordkiln.error("train", "c.yaml", "-i", "absent", "-o", "m.wk", status=2)


@pytest.mark.parametrize("saved", [
    b"\xef\xbb\xbfmodel: cbow\r\ndim: 8\r\n",
    b"model: cbow\rdim: 8\r",
    b"# notes\n---\nModel: CBOW  \n\ndim: '8'\n...\n",
    b'{"model": "cbow", "dim": 8}',
    "model: cbow\r\ndim: 8\r\n".encode("utf-16"),
])
def test_a_config_reads_the_same_however_it_was_saved(wordkiln, tmp_path, saved):
    (tmp_path / "c.yaml").write_bytes(saved)
    assert resolved(wordkiln, "c.yaml") == resolved(wordkiln, "--model", "cbow", "--dim", 8)


def test_a_flag_overrides_the_config_which_overrides_the_default(wordkiln, tmp_path):
    (tmp_path / "jobs").mkdir()
    (tmp_path / "jobs" / "c.yaml").write_text(
        "input: [a.txt, '-']\noutput: old.wk\ndim: 8\nwindow: all\nnegatives: 9\nl2: 1e-7\n")
    options = resolved(wordkiln, "jobs/c.yaml", "--dim", 3, "--dim=16", "-o", "[new].wk",
                       "--noise-exponent", -0.5)
    assert options["input"] == [str(tmp_path / "jobs" / "a.txt"), "-"]
    assert options["output"] == str(tmp_path / "[new].wk")
    expected = {"dim": 16, "window": "all", "min_count": 5, "noise_exponent": -0.5, "l2": 1e-7}
    assert {key: options[key] for key in expected} == expected
    assert "negatives" not in resolved(wordkiln, "jobs/c.yaml", "--loss", "hsigmoid")


@pytest.mark.parametrize("config", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda p: p.stem)
def test_a_shipped_config_resolves_to_a_config_that_resolves_to_itself(wordkiln, tmp_path, config):
    printed = wordkiln("train", config, "--dry-run").stdout
    (tmp_path / "again.yaml").write_text(printed)
    assert wordkiln("train", "again.yaml", "--dry-run").stdout == printed


def test_files_are_checked_before_training(wordkiln, tmp_path):
    (tmp_path / "a.txt").write_text("oak elm\n")
    assert "b.txt" in wordkiln.error("train", "-i", "a.txt", "b.txt", "-o", "m.wk")
    assert "absent" in wordkiln.error("train", "-i", "a.txt", "-o", "absent/m.wk")
    assert "input" in wordkiln.error("train", "-i", "a.txt", "-o", "./a.txt", status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_training_talks_only_on_standard_error_and_tidies_up(wordkiln, corpus, tmp_path):
    (tmp_path / "m.wk.ckpt").write_text("from an earlier run")
    arguments = ["train", "-i", corpus, "-o", "m.wk", "--dim", 8, "--subsample", 0]
    result = wordkiln(*arguments)
    assert result.stdout == "" and "m.wk" in result.stderr
    assert not re.search("[\r\x1b]", result.stderr)
    assert [path.name for path in tmp_path.iterdir()] == ["m.wk"]
    assert wordkiln(*arguments, "--quiet").stderr == ""


def test_a_terminal_gets_a_bar(wordkiln, corpus):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "1"}
    with wordkiln.start("train", "-i", corpus, "-o", "m.wk", "--epochs", 100_000, "--subsample", 0,
                        "--threads", 1, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        try:
            while not re.search(rb"\[[= ]+\] +\d+% .* words/s .*loss [\d.]+ .* left", shown):
                assert len(shown) < 8000, shown[-200:]
                shown += os.read(ours, 65536)
        finally:
            process.kill()
            os.close(ours)
    assert b"\x1b" not in shown


@pytest.mark.parametrize("stop, status", [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_ends_a_run_that_waits_for_input(wordkiln, tmp_path, stop, status):
    with wordkiln.start("train", "-i", "-", "-o", "m.wk") as process:
        process.stdin.write("oak elm\n" * 100_000)  # more than a pipe holds, so it is reading
        process.stdin.flush()
        process.send_signal(stop)
        assert process.wait(TIMEOUT) == status
    assert not list(tmp_path.iterdir())


def test_a_failed_write_to_standard_output_is_an_error():
    with open("/dev/full", "w") as full:
        result = subprocess.run([BINARY, "--help"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1 and "cannot write to standard output" in result.stderr


def test_bash_completes_commands_flags_and_values(wordkiln):
    def complete(*words):
        script = wordkiln("manual", "bash").stdout + (
            'COMP_WORDS=(wordkiln "$@"); COMP_CWORD=$#; _wordkiln; echo "${COMPREPLY[*]}"')
        return subprocess.check_output(["bash", "-c", script, "-", *words], text=True).split()

    assert complete("tra") == ["train"]
    assert complete("train", "--dry") == ["--dry-run"]
    assert complete("train", "--model", "c") == ["cbow", "classifier"]
    assert complete("train", "-i", "") == []


def test_info_keeps_apart_validation_files_of_one_name(wordkiln, tmp_path):
    for language, label in (("en", "a"), ("de", "b")):
        (tmp_path / language).mkdir()
        (tmp_path / language / "dev.txt").write_text(f"__label__{label} oak\n")
    wordkiln("train", "--model", "classifier", "-i", "-", "-o", "m.wk", "--valid", "en/dev.txt",
             "de/dev.txt", stdin="__label__a oak\n__label__b sun\n" * 20)
    assert wordkiln("info", "m.wk").stdout.split()[-2:] == ["1.0000", "0.0000"]
