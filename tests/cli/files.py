"""A clean file, and helpers to write its variants and read the results."""

import csv
import json
from pathlib import Path

from ..segmentation.tables import customers

CLEAN = customers().to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)


def write(text, encoding="utf-8"):
    Path("in.csv").write_bytes(text.encode(encoding))


def segments(run, line="in.csv"):
    return json.loads(run(f"segment --json {line}"))["segments"]


def cells(name="out.csv", separator=","):
    with open(name, encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=separator))
