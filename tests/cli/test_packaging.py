"""What is installed works by itself."""

import re
import shutil
import subprocess
import sys

import pytest

from support import BINARY, ROOT, Program, topic_lines

BUILD = ROOT / "build"
pytestmark = pytest.mark.skipif(BINARY.parent != BUILD, reason="only a release build is shipped")


def run(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has since been moved."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "staged")
    return (folder / "staged").rename(folder / "moved")


def build_example(name, prefix, folder):
    run("cmake", "-G", "Ninja", "-S", prefix / "share" / "wordkiln" / "examples" / name,
        "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder)


def test_the_installed_files_train_a_model_and_serve_the_example(prefix, tmp_path):
    program, shared = prefix / "bin" / "wordkiln", prefix / "share" / "wordkiln"
    assert (prefix / "include/wordkiln/wordkiln.h").exists()
    assert r"\-\-min\-count" in (prefix / "share/man/man1/wordkiln.1").read_text()

    (tmp_path / "train.txt").write_text(
        "".join(f"__label__{topic} {line}\n" for topic, line in topic_lines(200)))
    run(program, "train", shared / "configs" / "cbow.yaml", "-i", "train.txt", "-o", "vectors.wk",
        cwd=tmp_path)
    run(program, "train", "--model", "classifier", "-i", "train.txt", "-o", "m.wk", cwd=tmp_path)

    build_example("predict", prefix, tmp_path / "example")
    printed = run(tmp_path / "example" / "predict", tmp_path / "m.wk", "oak elm")
    assert printed.startswith("trees\t")
    assert printed.split() == run(program, "predict", tmp_path / "m.wk", "-k", 3,
                                  input="oak elm").split()


@pytest.mark.skipif(not (BUILD / "libwordkiln_parquet.so").exists(), reason="built without Arrow")
def test_the_installed_program_reads_parquet_with_its_own_arrow(prefix, tmp_path):
    run(prefix / "bin/wordkiln", "train", "--model", "classifier", "-o", tmp_path / "m.wk",
        "-i", ROOT / "tests/data/topics.parquet")
    assert Program(tmp_path)("predict", "m.wk", stdin="mast").stdout.startswith("ships")
    module, = prefix.glob("lib*/**/libwordkiln_parquet.so")
    assert f"{module.parent}/libarrow.so" in run("ldd", module)


def test_a_program_trains_from_memory_and_cancels_a_run(prefix, tmp_path):
    build_example("train", prefix, tmp_path)
    assert run(tmp_path / "train", tmp_path / "m.wk").split() == ["shipping", "cancelled"]
    assert Program(tmp_path)("predict", "m.wk", stdin="charged twice").stdout.startswith("billing")


def test_the_manual_s_program_builds_and_runs(prefix, tmp_path):
    page = (ROOT / "docs" / "library.md").read_text()
    for language, name in (("cpp", "main.cpp"), ("cmake", "CMakeLists.txt")):
        (tmp_path / name).write_text(re.search(rf"```{language}\n(.*?)```", page, re.S)[1])
    run("cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    assert run(tmp_path / "build" / "tickets", cwd=tmp_path).startswith("shipping")


def test_a_project_that_asks_for_the_first_release_gets_its_library(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(old LANGUAGES CXX)\n"
        "find_package(wordkiln 0.1 REQUIRED)\n")
    run("cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    library, = prefix.glob("lib*/**/libwordkiln.so.0.1")
    assert "[libwordkiln.so.0.1]" in run("readelf", "--dynamic", library)


def test_a_c_program_gets_the_answers_that_the_commands_give(prefix, embedding, tmp_path):
    build_example("c", prefix, tmp_path)
    wordkiln, query = Program(tmp_path), tmp_path / "query"
    wordkiln("train", "--model", "classifier", "-i", ROOT / "data/tickets.csv", "-o", "m.wk")
    assert run(query, "labels", tmp_path / "m.wk", "late parcel").split() == wordkiln(
        "predict", "m.wk", "-k", 3, stdin="late parcel").stdout.split()
    values = wordkiln("vectors", embedding, stdin="oak").stdout.split()[1:9]
    assert list(map(float, run(query, "vector", embedding, "oak").split())) == pytest.approx(
        list(map(float, values)))
    assert run(query, "vector", embedding, "unheard") == ""
    for model, cause in ((embedding, "predicts nothing"), ("absent.wk", "absent.wk: cannot open")):
        result = subprocess.run([query, "labels", model, "oak"], capture_output=True, text=True)
        assert result.returncode == 1 and cause in result.stderr


def test_the_installed_headers_include_only_each_other(prefix):
    for header in prefix.glob("include/**/*.h"):
        for name in re.findall(r'#include ["<](wordkiln/.*)[">]', header.read_text()):
            assert (prefix / "include" / name).exists(), f"{header.name} needs {name}"


def test_the_installed_kernels_train_a_model_of_their_own(prefix, tmp_path):
    build_example("kernels", prefix, tmp_path)
    first, last, score = run(tmp_path / "next_item").splitlines()
    assert first.startswith("hsigmoid 5.")  # 7 or 8 even choices, of ln 2 each
    assert all(float(loss) < 0.5 for loss in re.findall(r"[\d.]+", last)), last
    assert score == "200 of 200 right"


@pytest.mark.parametrize("library", ["libwordkiln.so", "libwordkiln_kernels.so"])
def test_the_libraries_have_no_way_to_change_their_host(prefix, library):
    path, = prefix.glob(f"lib*/**/{library}")
    used = set(re.findall(r" U (\w+)", run("nm", "--dynamic", "--undefined-only", path)))
    assert "getenv" in used
    assert not used & {"setenv", "putenv", "unsetenv", "setlocale", "signal", "sigaction", "exit",
                       "_exit", "stdout", "stderr", "printf", "puts", "_ZSt4cout", "_ZSt4cerr"}


HOST = """
import ctypes, itertools, locale, re, sys

def state():
    environ = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")
    masks = re.findall(r"Sig(?:Blk|Ign|Cgt):\\s(\\w+)", open("/proc/self/status").read())
    return (list(itertools.takewhile(bool, environ)), locale.setlocale(locale.LC_ALL),
            [int(mask, 16) % 2**31 for mask in masks])  # glibc has the next two signals

before = state()
library = ctypes.CDLL(sys.argv[1])
library.wordkiln_open.restype = ctypes.c_void_p
assert library.wordkiln_open(b"absent.wk") is None
model = ctypes.c_void_p(library.wordkiln_open(sys.argv[2].encode()))
size = ctypes.c_size_t
assert library.wordkiln_vector(model, b"oak", size(3), None, size(0)) > 0
assert len(before[2]) == 3 and state() == before
"""


def test_a_host_that_uses_the_library_stays_as_it_was(prefix, embedding):
    library, = prefix.glob("lib*/**/libwordkiln.so")
    assert run(sys.executable, "-c", HOST, library, embedding, stderr=subprocess.STDOUT) == ""


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")
def test_the_debian_package_names_what_it_needs(tmp_path):
    run("cpack", "-G", "DEB", "-B", tmp_path, cwd=BUILD)
    package, = tmp_path.glob("*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("libopenblas0", "libarchive", "libyaml-cpp"))
    assert "./usr/share/wordkiln/configs/skipgram.yaml" in run("dpkg-deb", "--contents", package)
