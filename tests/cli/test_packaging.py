"""What is installed works by itself."""

import shutil
import subprocess

import pytest

from support import BINARY, ROOT, topic_lines

BUILD = ROOT / "build"
pytestmark = pytest.mark.skipif(BINARY.parent != BUILD, reason="only a release build is shipped")


def run(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


def test_the_installed_files_train_a_model_and_serve_the_example(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "staged")
    prefix = (tmp_path / "staged").rename(tmp_path / "moved")
    program, shared = prefix / "bin" / "wordkiln", prefix / "share" / "wordkiln"
    assert [path.name for path in prefix.glob("include/**/*.h")] == ["wordkiln.h"]
    assert r"\-\-min\-count" in (prefix / "share/man/man1/wordkiln.1").read_text()

    (tmp_path / "train.txt").write_text(
        "".join(f"__label__{topic} {line}\n" for topic, line in topic_lines(200)))
    run(program, "train", shared / "configs" / "cbow.yaml", "-i", "train.txt", "-o", "vectors.wk",
        cwd=tmp_path)
    run(program, "train", "--model", "classifier", "-i", "train.txt", "-o", "m.wk", cwd=tmp_path)

    run("cmake", "-G", "Ninja", "-S", shared / "examples" / "predict", "-B", tmp_path / "example",
        f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "example")
    printed = run(tmp_path / "example" / "predict", tmp_path / "m.wk", "oak elm")
    assert printed.startswith("trees\t")
    assert printed.split() == run(program, "predict", tmp_path / "m.wk", "-k", 3,
                                  input="oak elm").split()


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")
def test_the_debian_package_names_what_it_needs(tmp_path):
    run("cpack", "-G", "DEB", "-B", tmp_path, cwd=BUILD)
    package, = tmp_path.glob("*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("libopenblas0", "libarchive", "libyaml-cpp"))
    assert "./usr/share/wordkiln/configs/skipgram.yaml" in run("dpkg-deb", "--contents", package)
