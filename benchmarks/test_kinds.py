"""Fingerprints, gaps and mixed tables. A peer that is not installed skips its case."""

import shutil
import subprocess
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import distance

import fastclust
from tests.datasets import blobs, noise, path
from tests.oracles import assert_heights_match_members

from .conftest import measure

DAISY = """
files <- commandArgs(TRUE)
table <- read.csv(files[1], stringsAsFactors = TRUE, na.strings = " ")[-1]
cat(system.time(distances <- cluster::daisy(table, "gower"))[["elapsed"]])
writeBin(c(distances), files[2])
"""


def molecules(count=None):
    return fastclust.PackedBits(np.load(path("moses_100k.npz"))["bits"][:count])


def rdkit_similarities(bits):
    """A call that gives the similarities of each molecule to the later ones."""
    structs = pytest.importorskip("rdkit.DataStructs")
    rows = [structs.CreateFromBinaryText(row.tobytes()) for row in bits.array]
    return lambda: [structs.BulkTanimotoSimilarity(x, rows[i + 1 :]) for i, x in enumerate(rows)]


def test_jaccard_pdist(compare):
    def check(ours, theirs):
        assert np.allclose(ours, 1 - np.concatenate(theirs), rtol=0, atol=1e-15)

    bits = molecules(10_000)
    ours, peers = partial(fastclust.pdist, bits, "jaccard"), {"RDKit": rdkit_similarities(bits)}
    compare("`pdist` jaccard, 10,000 molecules", ours, peers, check, "25x")


@pytest.mark.parametrize("method", ["average", "complete"])
def test_tree_of_molecules(report, method):
    """RDKit's time for the distances alone is scaled up from a tenth of the molecules."""
    bits = molecules()
    theirs = 100 * measure(rdkit_similarities(bits[:10_000]), 0).seconds
    ours = measure(partial(fastclust.linkage, bits, method, "jaccard"))
    assert_heights_match_members(ours.result, np.asarray(bits), method, 300, "jaccard")
    figure = f"{ours}; {theirs / ours.seconds:.0f}x RDKit's {theirs:.0f} s for the distances"
    report(f"{method} linkage, jaccard, 100,000 molecules", figure, "20x")


@pytest.mark.extended
def test_hamming_on_alleles(compare):
    X = np.random.default_rng(0).geometric(0.05, (3000, 2000)).astype(np.int16)
    peers = {"SciPy": partial(distance.pdist, X, "hamming")}
    ours = partial(fastclust.pdist, X, "hamming")
    compare("`pdist` hamming, 3,000 × 2,000 alleles", ours, peers, np.testing.assert_array_equal)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_gower_matrix(report, tmp_path):
    file, result = path("tables/telco.csv"), tmp_path / "daisy.bin"
    (tmp_path / "daisy.R").write_text(DAISY)
    theirs = float(subprocess.check_output(["Rscript", tmp_path / "daisy.R", file, result]))
    ours = measure(partial(fastclust.pdist, pd.read_csv(file, na_values=" ").iloc[:, 1:], "gower"))
    assert np.allclose(ours.result, np.fromfile(result), rtol=0, atol=1e-14)
    figure = f"{ours}; {theirs / ours.seconds:.0f}x daisy's {theirs:.1f} s"
    report("`pdist` gower, telco", figure, "20x")


@pytest.mark.parametrize("make", [blobs, noise])
def test_tree_with_gaps(compare, make):
    X = make(20_000, 60)
    gapped = np.where(np.random.default_rng(1).random(X.shape) < 0.05, np.nan, X)

    def check(Z, _):
        for first, second, height, _ in Z[Z[:, 3] == 2][::100]:
            r = pd.Series(gapped[int(first)]).corr(pd.Series(gapped[int(second)]))
            assert height == pytest.approx(1 - r, rel=1e-10)

    compare(
        f"average linkage, nan_correlation, {make.__name__} 20,000 × 60, 5% missing",
        partial(fastclust.linkage, gapped, "average", "nan_correlation"),
        {"correlation on the full table": partial(fastclust.linkage, X, "average", "correlation")},
        check,
        "0.25x",
    )
