import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.cluster import hierarchy

import fastclust

from ..datasets import noise, wholesale
from ..oracles import same_partition
from .test_scale import with_peak
from .trees import STUDENTS, UNTIED, each_tree, ladder


def assert_as_scipy(Z, *args, **kwargs):
    expected = hierarchy.fcluster(Z, *args, **kwargs)
    assert_array_equal(fastclust.fcluster(Z, *args, **kwargs), expected, strict=True)


@each_tree
def test_fcluster_by_height(Z):
    for t in -1, 0, *Z[:, 2], np.inf:
        assert_as_scipy(Z, t, "distance")
    for t in range(1, len(Z) + 4):
        assert_as_scipy(Z, t, "maxclust")


@each_tree
def test_fcluster_by_inconsistency(Z):
    for t in 0, 0.5, 0.5**0.5, 0.8, 1, 1.15, 2:
        assert_as_scipy(Z, t)
        assert_as_scipy(Z, t, depth=4)
        assert_as_scipy(Z, t, R=hierarchy.inconsistent(Z, 3))


@each_tree
def test_fcluster_by_own_criterion(Z):
    for values in hierarchy.maxinconsts(Z, hierarchy.inconsistent(Z, 3)), Z[:, 3].copy():
        for t in values:
            assert_as_scipy(Z, t, "monocrit", monocrit=values)
        for t in range(1, len(Z) + 3):
            assert_as_scipy(Z, t, "maxclust_monocrit", monocrit=values)


@pytest.mark.parametrize(
    "options",
    [
        {"t": 1},
        {"t": 1.5, "depth": 3, "method": "average", "metric": "cosine"},
        {"t": 4, "criterion": "maxclust", "method": "ward"},
        {"t": 4, "criterion": "maxclust", "method": "ward", "metric": "cityblock"},
        {"t": 0.5, "criterion": "distance", "metric": lambda a, b: abs(a - b).max()},
    ],
)
def test_fclusterdata(options):
    X = noise(50, 3)
    assert_array_equal(fastclust.fclusterdata(X, **options), hierarchy.fclusterdata(X, **options))


def test_fclusterdata_stores_no_matrix_under_another_name_for_euclidean():
    X = noise(4000, 2)
    _, peak = with_peak(lambda: fastclust.fclusterdata(X, 3, "maxclust", "l2", method="ward"))
    assert peak < len(X) ** 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"t": 0, "criterion": "maxclust"}, "t must be a whole number of at least 1"),
        ({"t": 2.5, "criterion": "maxclust"}, "t must be a whole number"),
        ({"t": np.nan}, "t must be a number"),
        ({"t": 1, "criterion": "height"}, "criterion must be one of"),
        ({"t": 1, "criterion": "monocrit"}, "needs monocrit"),
        ({"t": 1, "criterion": "monocrit", "monocrit": [1, 2]}, r"monocrit must have shape \(4,\)"),
        ({"t": 1, "R": np.full((4, 4), np.nan)}, "R has NaN at row 0, column 0"),
        ({"t": 1, "depth": -1}, "depth must be"),
    ],
)
def test_fcluster_refuses(options, message):
    with pytest.raises(ValueError, match=message):
        fastclust.fcluster(STUDENTS, **options)


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
def test_cut_tree_is_scipys(method):
    Z = UNTIED[method]
    for options in (
        {},
        {"n_clusters": 4},
        {"n_clusters": [60, 9, 1, 9]},
        {"height": 1.0},
        {"height": [*Z[::7, 2], 99]},
    ):
        assert_array_equal(fastclust.cut_tree(Z, **options), hierarchy.cut_tree(Z, **options))


@each_tree
def test_cut_tree_replays_the_merges(Z):
    count = len(Z) + 1
    nodes, columns = np.arange(count), fastclust.cut_tree(Z).T
    for row, (a, b, height, _) in enumerate(Z):
        nodes[np.isin(nodes, [a, b])] = count + row
        assert same_partition(columns[row + 1], nodes)
        below = hierarchy.fcluster(Z, np.nextafter(height, -1), "distance")
        assert same_partition(fastclust.cut_tree(Z, height=height), below)


@pytest.mark.parametrize(
    ("X", "method"), [([[0, 0], [2, 0], [1, 1.8]], "centroid"), ([[0], [1], [2], [3]], "single")]
)
def test_exactly_k_despite_inversions_and_ties(X, method):
    assert set(fastclust.cut_tree(fastclust.linkage(X, method), 2).ravel()) == {0, 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 0}, "n_clusters must be"),
        ({"n_clusters": [2, 6]}, "n_clusters is 6, but there are only 5"),
        ({"n_clusters": [[2]]}, "1-D sequence"),
        ({"height": np.nan}, "height must be a number"),
        ({"n_clusters": 2, "height": 1}, "not both"),
    ],
)
def test_cut_tree_refuses(options, message):
    with pytest.raises(ValueError, match=message):
        fastclust.cut_tree(STUDENTS, **options)


def test_wholesale_customers():
    Z = fastclust.linkage(wholesale(), "ward")
    threshold, n_clusters = fastclust.suggest_cut(Z)
    assert n_clusters == 2
    assert 5.03 < threshold < 12.12
    assert sorted(np.bincount(fastclust.fcluster(Z, 6, "distance"))[1:]) == [183, 257]


@each_tree
def test_suggested_cut_gives_its_clusters(Z):
    cut = fastclust.suggest_cut(Z)
    assert hierarchy.fcluster(Z, cut.threshold, "distance").max() == cut.n_clusters


@pytest.mark.parametrize(
    ("heights", "expected"),
    [
        ([1, 2, 10, 11], (6, 3)),
        ([1, 2, 3, 4], (3.5, 2)),
        ([50, 51, 54, 55], (52.5, 3)),
        ([4, 4, 4, 4], (2, 5)),
        ([0, 0, 0, 0], (0, 1)),
        ([1 - 2**-53] * 3 + [1], (1 - 2**-53, 2)),
    ],
)
def test_suggested_cut_crosses_the_tallest_stretch(heights, expected):
    Z = ladder(5)
    Z[:, 2] = heights
    assert fastclust.suggest_cut(Z) == expected
