import numpy as np
import pytest
from scipy.spatial.distance import cdist

import fastclust

from ..datasets import HARD, MARKS, blobs, noise
from ..oracles import same_partition


def assert_closest_pairs(Z, X, combine):
    count = len(X)
    points, rows, square = X.copy(), list(range(count)), cdist(X, X)
    np.fill_diagonal(square, np.inf)
    alive = np.ones(count, bool)
    for step, (first, second, height, _) in enumerate(Z):
        a, b = rows[int(first)], rows[int(second)]
        assert height == pytest.approx(square[a, b], rel=1e-10)
        if count < 500 or step % 20 == 0:
            assert height <= square.min() * (1 + 1e-10)
        points[b], alive[a] = combine(points[a], points[b]), False
        square[b] = square[:, b] = np.where(alive, cdist(points[[b]], points)[0], np.inf)
        square[a] = square[:, a] = square[b, b] = np.inf
        rows.append(b)


def test_students():
    Z = fastclust.linkage(MARKS, "centroid", representative="max")
    assert Z[:, 2].tolist() == [3, 7, 10, 15]
    assert same_partition(fastclust.fcluster(Z, 12, "distance"), [0, 0, 1, 0, 1])
    Z = fastclust.linkage(MARKS, "centroid", representative="min")
    assert Z[:, 2].tolist() == [3, 7, 8, 13]


@pytest.mark.parametrize(("rule", "combine"), [("max", np.maximum), ("min", np.minimum)])
@pytest.mark.parametrize(
    "X",
    [
        noise(2, 3),
        noise(100, 3),
        noise(100, 40),
        blobs(1500, 2),
        *(HARD[kind](100, 2) for kind in ("duplicates", "identical", "lattice", "offset 1e9")),
    ],
)
def test_each_merge_is_of_a_closest_pair(X, rule, combine):
    Z = fastclust.linkage(X, "centroid", representative=rule)
    assert fastclust.is_valid_linkage(Z)
    assert_closest_pairs(Z, X, combine)


@pytest.mark.parametrize(
    ("y", "method", "rule"),
    [(MARKS, "ward", "max"), ([1, 2, 3], "centroid", "min"), (MARKS, "centroid", "mode")],
)
def test_refused(y, method, rule):
    with pytest.raises(ValueError, match="representative"):
        fastclust.linkage(y, method, representative=rule)
