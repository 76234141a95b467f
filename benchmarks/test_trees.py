import io
import shutil
import subprocess
from functools import partial

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

import fastclust
from tests.datasets import blobs


def both(name, *arguments, **options):
    ours, theirs = (
        partial(getattr(m, name), *arguments, **options) for m in (fastclust, hierarchy)
    )
    return ours, {"SciPy": theirs}


def tree(count):
    return fastclust.linkage(blobs(count, 10), "ward")


def test_optimal_leaf_ordering(compare):
    y = fastclust.pdist(blobs(2000, 10))

    def length(Z):
        leaves = hierarchy.leaves_list(Z)
        return squareform(y)[leaves[:-1], leaves[1:]].sum()

    def check(ours, theirs):
        assert length(ours) <= length(theirs)

    calls = both("optimal_leaf_ordering", tree(2000), y)
    compare("`optimal_leaf_ordering`, 2,000 leaves", *calls, check, "100x")


def test_cut_tree(compare):
    calls = both("cut_tree", tree(5000), 10)
    compare("`cut_tree`, 5,000 leaves", *calls, np.testing.assert_array_equal, "100x")


@pytest.mark.parametrize("count", [pytest.param(100, marks=pytest.mark.extended), 10_000])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("fcluster", {"t": 10, "criterion": "maxclust"}),
        ("fcluster", {"t": 5, "criterion": "distance"}),
        ("cophenet", {}),
        ("inconsistent", {}),
        ("leaves_list", {}),
        ("dendrogram", {"no_plot": True}),
    ],
)
def test_functions_of_a_tree(compare, name, options, count):
    def check(ours, theirs):
        if name == "dendrogram":
            ours, theirs = ours["icoord"], theirs["icoord"]
        assert np.allclose(ours, theirs, atol=1e-6)

    case = f"`{name}` {options.get('criterion', '')}".strip() + f", {count:,} leaves"
    compare(case, *both(name, tree(count), **options), check, "2x", seconds=0.5)


def picture(dendrogram, Z, **options):
    figure = Figure()
    layout = dendrogram(Z, ax=figure.subplots(), **options)
    figure.savefig(io.BytesIO())
    return layout["leaves"]


def test_drawing(compare):
    ours, theirs = (partial(picture, m.dendrogram, tree(9000)) for m in (fastclust, hierarchy))
    case = "drawing and saving 9,000 leaves"
    compare(case, ours, {"SciPy": theirs}, np.testing.assert_array_equal, "20x")


def test_drawing_a_million_leaves(compare):
    link = partial(fastclust.linkage, blobs(1_000_000, 2), "ward")
    ours = partial(picture, fastclust.dendrogram, link(), truncate_mode="lastp")

    def check(ours, theirs):
        assert len(ours) == 30

    compare("drawing a million leaves, truncated", ours, {"our Ward linkage": link}, check, "0.5x")


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R and its package cluster")
def test_divisive(compare, tmp_path):
    X = blobs(2000, 10)
    np.savetxt(tmp_path / "X.txt", X)
    script = "cat(sort(cluster::diana(read.table('X.txt'), keep.diss=FALSE)$height))"

    def by_r():
        return subprocess.check_output(["Rscript", "-e", script], cwd=tmp_path).split()

    def check(ours, theirs):
        np.testing.assert_allclose(ours[:, 2], np.array(theirs, float), rtol=1e-6)

    peers = {"R's `diana`, with 0.15 s to start": by_r}
    compare("`divisive`, 2,000 × 10", partial(fastclust.divisive, X), peers, check, "20x")
