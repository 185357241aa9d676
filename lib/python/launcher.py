#!python
"""The `wordkiln` command of a wheel. It becomes the program, without importing the package."""

import os
import sys
from importlib.util import find_spec

if __name__ == "__main__":
    package = find_spec("wordkiln")
    if package is None or package.origin is None:
        sys.exit(f"wordkiln: error: {sys.executable} has no package wordkiln; install it again")
    os.execv(os.path.join(os.path.dirname(package.origin), "bin", "wordkiln"), sys.argv)
