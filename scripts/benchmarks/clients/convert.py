"""Saves any model as a .wk file. Usage: MODEL OUT"""

import sys

import wordkiln

if __name__ == "__main__":
    wordkiln.load(sys.argv[1]).save(sys.argv[2])
