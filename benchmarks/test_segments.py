"""How long `segment` takes, and how steady its default is on real tables."""

import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

import fastclust
from tests.datasets import noise, path

from .conftest import measure

TABLES = (
    "bfi cdnow_rfm_date cdnow_transactions country credit_data mall marketing_campaign penguins "
    "telco wine"
)
COMMAND = """import re, sys
from fastclust.cli import main
assert main(sys.argv[1:]) == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])"""


def table(name):
    return pd.read_csv(path(f"tables/{name}.csv"), sep=";" if "marketing" in name else ",")


@pytest.mark.parametrize("name", ["telco", "credit_data", "bfi", "noise"])
def test_ten_thousand_rows(report, name):
    if name == "noise":
        rows = noise(10_000, 30)
    else:
        rows = table(name).sample(10_000, replace=True, random_state=0)
    case = f"`segment`, {name}, 10,000 × {rows.shape[1]}"
    report(case, measure(lambda: fastclust.segment(rows)), "2 s")


def test_a_million_rows(report, tmp_path):
    groups = noise(5, 8, 1)[np.arange(1_000_000) % 5]
    rows = np.exp(4 + groups + 0.7 * noise(1_000_000, 8)).round(2)
    pd.DataFrame(rows, columns=list("abcdefgh")).to_csv(tmp_path / "in.csv", index=False)
    line, start = (
        [sys.executable, "-c", COMMAND, "segment", tmp_path / "in.csv"],
        time.perf_counter(),
    )
    kilobytes = int(subprocess.check_output(line).split()[-1])
    figure = f"{time.perf_counter() - start:.1f} s, {kilobytes / 1e3:,.0f} MB"
    report("`fastclust segment`, a CSV of 1,000,000 × 8", figure, "15 s, 1 GB")


@pytest.mark.parametrize("name", TABLES.split())
@pytest.mark.extended
def test_steadiness(report, name):
    rows = table(name)
    labels, scores = fastclust.segment(rows).labels_, []
    for seed in range(9):
        some = rows.sample(frac=0.9, random_state=seed).sort_index()
        scores.append(
            fastclust.adjusted_rand_score(labels[some.index], fastclust.segment(some).labels_)
        )
    case = f"`segment`, {name}: median adjusted Rand index with 90% samples"
    report(case, f"{np.median(scores):.2f}, k = {labels.max() + 1}", "0.8 on 9 of 10")
