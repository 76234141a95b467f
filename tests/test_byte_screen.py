"""The byte screen never rules out a pair that matters, and rules out most of the others."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial import KDTree

import fastclust
from fastclust._core.clusters.clusters import Clusters
from fastclust._core.density.dbscan_tiles import TileDbscan
from fastclust._core.distance.byte_screen import ByteScreen
from fastclust._core.kernels.dispatch import HAS_BYTE_SCREEN
from fastclust._core.neighbors.knn_graph import TileKnnGraph
from fastclust._core.runtime.parallel import Team
from fastclust._neighbors import projection
from fastclust._utils.plans import Plan, tracing
from fastclust._utils.table import Table
from fastclust.distance._sources import from_points

from .conftest import BYTES, NO_TREE, force
from .datasets import blobs, embeddings, noise
from .oracles import assert_same_tree, square_distances
from .wide_inputs import HARD

pytestmark = [
    pytest.mark.kernels,
    pytest.mark.skipif(not HAS_BYTE_SCREEN, reason="this instruction set has no byte products"),
]


def screen_keeps(source, i, j, square, *arguments):
    """Whether the screen lets two rows meet, when the limit is just above their own square."""
    pair = source.take(np.array([i, j]))
    dbscan = TileDbscan(Team(), pair, ByteScreen(pair, *arguments), square, 2, None, False)
    return dbscan.run()[0].tolist() == [0, 0]


def all_kept(X, axes, looseness):
    source = from_points([Table.of(X, "X")], "sqeuclidean", {}).source
    _, centre, unit = projection._centred_sample(source)
    squares = fastclust.proximity_matrix(X, "sqeuclidean") * (1 + 1e-10)
    rows = np.arange(len(X) if X.shape[1] < 1000 else 4)
    pairs = [(i, j % len(X)) for i in rows for j in (i + 1, i + 3, i + len(X) // 2)]
    arguments = centre, axes, unit, looseness
    return all(screen_keeps(source, i, j, squares[i, j], *arguments) for i, j in pairs)


@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize(("size", "looseness"), [(16, 0.3), (384, 0.005), (384, 0.03)])
def test_no_bound_passes_the_true_distance(kind, size, looseness):
    X = HARD[kind]()
    own = np.linalg.svd(X - np.median(X, axis=0), full_matrices=False)[2]
    size = size if X.shape[1] < 1000 else 16
    assert all_kept(X, projection._mixed(own, size), looseness)
    if X.shape[1] >= size + 3 and X.shape[1] < 1000:  # The columns themselves, with no mixing.
        assert all_kept(X, np.eye(size + 3, X.shape[1]), looseness)


@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize("with_shorts", [False, True])
@pytest.mark.parametrize("looseness", [0.005, 0.3])
def test_no_listed_value_passes_the_true_distance(kind, with_shorts, looseness):
    X = HARD[kind]()
    source = from_points([Table.of(X, "X")], "sqeuclidean", {}).source
    _, centre, unit = projection._centred_sample(source)
    axes = projection._mixed(np.eye(min(19, X.shape[1]), X.shape[1]), 16)
    screen = ByteScreen(source, centre, axes, unit, looseness, with_shorts)
    lists = TileKnnGraph(Clusters(Team(), source, "single", None), screen, 16)
    values = np.column_stack([lists.ranked(rank, None) for rank in range(1, 17)])
    for rank in 0, 17:
        with pytest.raises(ValueError, match=f"no neighbour {rank}"):
            lists.ranked(rank, None)
    squares = np.sort(square_distances(X, "sqeuclidean"))[:, 1:17]
    assert lists.exact != with_shorts
    assert (values <= squares * (1 + 1e-12)).all()
    if not with_shorts or kind == "embeddings":
        assert_allclose(values, squares, rtol=0.05 if with_shorts else 1e-12)


def test_that_check_catches_axes_that_stretch():
    assert not all_kept(noise(60, 35), 1.1 * np.eye(35), 0.03)


@pytest.fixture
def forced(monkeypatch):
    force(monkeypatch, {**NO_TREE, **BYTES, "SORTED_ROWS": 8, "ROWS_PER_LEADER": 20})
    with tracing() as trace:
        yield
    assert Plan.BYTE_SCREEN in trace.plans


@pytest.mark.usefixtures("forced")
@pytest.mark.parametrize("width", [40, 600])
@pytest.mark.parametrize(
    ("method", "metric"),
    [
        *[(method, "euclidean") for method in ["single", "ward", "centroid", "complete"]],
        ("average", "cosine"),
        ("weighted", "correlation"),
    ],
)
def test_trees_are_scipys(method, metric, width, monkeypatch):
    force(monkeypatch, {"MATRIX_COST": np.inf})
    X = embeddings(1100, width)
    expected = hierarchy.linkage(fastclust.pdist(X, metric), method)
    assert_same_tree(fastclust.linkage(X, method, metric), expected, atol=1e-14)


@pytest.mark.usefixtures("forced")
def test_ward_under_extreme_weights():
    X, weights = embeddings(600, 40), 10.0 ** np.random.default_rng(0).uniform(-29, 29, 600)
    heights = fastclust.linkage(X, "ward", sample_weight=weights)[:, 2]
    with pytest.MonkeyPatch.context() as patch:
        force(patch, {"BYTE_SCREEN_PAIRS": np.inf})
        assert_allclose(heights, fastclust.linkage(X, "ward", sample_weight=weights)[:, 2])


@pytest.mark.usefixtures("forced")
def test_tasks_of_several_tiles_miss_no_pair():
    """From 65 groups of 256 rows, tasks span 4 by 4 tiles. Here the last ones are cut short."""
    X = noise(66 * 256 + 9, 3)
    expected = np.sort(KDTree(X).query(X, [4])[0][:, 0])
    X = X @ np.linalg.qr(noise(8, 3))[0].T
    with fastclust.config(threads=3):
        assert_allclose(np.sort(fastclust.k_distances(X, 4)), expected, rtol=1e-10)


def density(X):
    eps = float(np.median(fastclust.k_distances(X, 4))) * 1.0001
    dbscan, hdbscan = fastclust.DBSCAN(eps, min_samples=4).fit(X), fastclust.HDBSCAN(8, 4).fit(X)
    weighted = fastclust.DBSCAN(eps, min_samples=4).fit_predict(X, sample_weight=np.ones(len(X)))
    new = embeddings(300, X.shape[1], seed=1)
    return dbscan.labels_, weighted, hdbscan.labels_, hdbscan.predict(new), dbscan.predict(new)


def kmeans(X):
    models = [
        fastclust.KMeans(70, random_state=0),
        fastclust.KMeans(300, init=X[:300], max_iter=5, metric="cosine"),
        fastclust.KMeans(40, init=X[:20].repeat(2, axis=0)),  # Half start empty.
    ]
    labels = [model.fit_predict(X) for model in models]
    for model in models:
        assert_array_equal(model.predict(X), model.labels_)
    return *labels, *(model.cluster_centers_ for model in models)


@pytest.mark.parametrize("call", [density, kmeans])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("ties", [False, True])
def test_the_screen_changes_no_label(call, dtype, ties, monkeypatch):
    X = embeddings(1200, 50)
    X = (np.round(X * 8) + np.eye(1, 50) / 2 if ties else X).astype(dtype)
    expected = call(X)
    force(monkeypatch, {**NO_TREE, **BYTES})
    with tracing() as trace:
        results = call(X)
    assert Plan.BYTE_SCREEN in trace.plans
    for result, wanted in zip(results, expected, strict=True):
        assert_allclose(result, wanted, rtol=1e-6, atol=1e-7)


def test_the_share_of_visited_tiles_follows_the_clumps():
    def share(X):
        return projection.visited_share(
            from_points([Table.of(X, "X")], "sqeuclidean", {}).source, 8
        )

    clumps = noise(4000, 20) + 100 * noise(10, 20, seed=1).repeat(400, axis=0)
    assert share(clumps) == pytest.approx(0.1, abs=0.01)
    assert share(noise(4000, 20)) > 0.99
    assert share(noise(30, 20)) == 1
    assert share(np.ones((4000, 20))) > 0.99


def test_by_default_it_measures_few_pairs_of_real_looking_data():
    X = embeddings(24_000, 256).astype(np.float32)
    for call, pairs in [
        (lambda: fastclust.k_distances(X), len(X) ** 2 / 2),
        (lambda: fastclust.KMeans(300, init=X[:300], max_iter=4).fit(X), 5 * 300 * len(X)),
    ]:
        with tracing() as trace:
            call()
        assert trace.plans[0] is Plan.BYTE_SCREEN
        assert 0 < trace.distances < 0.1 * pairs


@pytest.mark.parametrize("X", [blobs(10_000, 200), noise(10_000, 600)], ids=["blobs", "noise"])
def test_it_is_not_used_where_it_cannot_prune(X):
    source = from_points([Table.of(X, "X")], "sqeuclidean", {}).source
    assert projection.plan_projection(source, rank=80) is None
