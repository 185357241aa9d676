"""Usage: shards.py convert FILE.jsonl FILE.parquet, or shards.py ids FOLDER."""

import sys
from pathlib import Path

import pyarrow.json
import pyarrow.parquet

if sys.argv[1] == "convert":
    pyarrow.parquet.write_table(pyarrow.json.read_json(sys.argv[2]), sys.argv[3])
else:
    for path in Path(sys.argv[2]).iterdir():
        read = pyarrow.parquet.read_table if path.suffix == ".parquet" else pyarrow.json.read_json
        print(*read(path)["id"].to_pylist())
