import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

import fastclust

from ..datasets import HARD, MARKS, blobs, noise, path, suited_to
from ..oracles import METRICS, square_distances


def naive_cophenetic(square):
    """The textbook algorithm: for each pair, the diameter of the cluster that last held both."""
    result, pending = np.zeros_like(square), [np.arange(len(square))]
    while pending:
        members = pending.pop()
        if len(members) == 1:
            continue
        among = square[np.ix_(members, members)]
        result[np.ix_(members, members)] = among.max()
        moved = np.arange(len(members)) == among.sum(axis=1).argmax()
        while (others := (~moved).sum() - 1) > 0:
            gains = among @ ~moved / others - among @ moved / moved.sum()
            gains[moved] = 0
            if gains.max() <= 0:
                break
            moved[gains.argmax()] = True
        pending += members[moved], members[~moved]
    return squareform(result, checks=False)


def assert_textbook(Z, square):
    assert hierarchy.is_valid_linkage(Z)
    assert hierarchy.is_monotonic(Z)
    assert_allclose(hierarchy.cophenet(Z), naive_cophenetic(square), rtol=1e-10, atol=1e-14)


def test_students():
    assert fastclust.divisive(MARKS)[:, 2].tolist() == [3, 7, 13, 28]


@pytest.mark.parametrize(
    ("name", "key"), [("agriculture", "diana"), ("votes_repub", "diana_manhattan_stand")]
)
def test_agrees_with_r(name, key):
    case = json.loads(path("r_reference.json").read_text())[name]
    expected = case[key]
    Z = fastclust.divisive(expected.get("condensed_dist", case["X"]))
    merges = np.array(expected["merge"])
    assert (Z[:, :2] == np.sort(np.where(merges < 0, -merges - 1, merges + len(Z)))).all()
    assert_allclose(Z[:, 2], expected["height"], rtol=1e-12)


@pytest.mark.parametrize("metric", sorted(set(METRICS) - {"hamming", "jaccard"}))
def test_any_metric(metric):
    X = suited_to(metric, 70, 5)
    assert_textbook(fastclust.divisive(X, metric), square_distances(X, metric))


@pytest.mark.parametrize(
    "X",
    [
        blobs(600, 3),
        noise(100, 300),
        noise(300, 40) * np.exp(noise(300, 1, seed=1)),
        noise(300, 40) * np.exp(noise(300, 1, seed=1) / 4),
        1.7 ** np.arange(100.0)[:, None],
        *(HARD[kind](150, 2) for kind in ("duplicates", "identical", "outlier at 1e12")),
    ],
)
def test_hard_points(X):
    square = square_distances(X)
    assert_textbook(fastclust.divisive(X), square)
    assert_textbook(fastclust.divisive(square, "precomputed"), square)
    with fastclust.config(memory_limit=0):
        assert_textbook(fastclust.divisive(X), square)


def test_ties_go_to_the_lowest_row():
    for X in HARD["lattice"](100, 2), np.eye(60), (4 * noise(200, 3)).round():
        assert_textbook(fastclust.divisive(X, "cityblock"), square_distances(X, "cityblock"))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_extreme_scales(scale):
    assert_allclose(fastclust.divisive(np.multiply(MARKS, scale))[:, 2] / scale, [3, 7, 13, 28])
