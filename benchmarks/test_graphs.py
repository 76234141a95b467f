"""Linkage along a graph, and k-medoids."""

from functools import partial

import higra
import kmedoids
import numpy as np
import pytest
from scipy import sparse
from skimage import data
from sklearn import cluster, metrics
from sklearn.feature_extraction.image import grid_to_graph
from sklearn.neighbors import radius_neighbors_graph

import fastclust
from tests.datasets import blobs, noise, real

from .conftest import measure


def higra_heights(image, method):
    grid, pixels = higra.get_4_adjacency_graph(image.shape[:2]), image.reshape(-1, 3)
    if method == "ward":
        return np.sqrt(2 * higra.binary_partition_tree_ward_linkage(grid, pixels, None, "none")[1])
    lengths = higra.weight_graph(grid, pixels, higra.WeightFunction.L2)
    return getattr(higra, f"binary_partition_tree_{method}_linkage")(grid, lengths)[1]


@pytest.mark.parametrize("method", ["ward", "average", "complete"])
def test_the_grid_of_an_image(compare, method):
    """Noise of under one grey level breaks the ties, so that the trees can be compared."""
    image = data.astronaut() + np.random.default_rng(0).uniform(size=(512, 512, 3))
    pixels, grid = image.reshape(-1, 3), grid_to_graph(512, 512)

    def check(Z, heights):
        assert fastclust.is_valid_linkage(Z)
        if method != "average":  # Higra weights a mean by edges, and scikit-learn by pixels.
            np.testing.assert_allclose(np.sort(Z[:, 2]), np.sort(heights[len(pixels) :]), 1e-6)

    ours = partial(fastclust.linkage, pixels, method, connectivity=grid)
    peers = {"Higra": partial(higra_heights, image, method)}
    compare(f"{method} linkage on the grid of a 512 × 512 colour image", ours, peers, check, "5x")


@pytest.mark.parametrize("method", ["ward", "average"])
@pytest.mark.extended
def test_a_star(report, method):
    def seconds(count):
        edges = np.zeros(count, int), np.arange(count)
        star, X = sparse.coo_array((np.ones(count), edges), (count, count)), noise(count, 3)
        return measure(partial(fastclust.linkage, X, method, connectivity=star), 0.5).seconds

    growth = f"{seconds(200_000) / seconds(20_000):.0f} times as long"
    report(f"{method} linkage on a star, 200,000 rows against 20,000", growth, "far under 100")


@pytest.mark.filterwarnings("ignore:Precomputed sparse input was not sorted")
def test_dbscan_on_a_graph(compare):
    graph = radius_neighbors_graph(blobs(100_000, 2), 0.1, mode="distance")
    ours, theirs = (
        partial(module.DBSCAN(0.08, metric="precomputed").fit_predict, graph)
        for module in (fastclust, cluster)
    )
    case = "DBSCAN on a sparse graph of 100,000 rows"
    compare(case, ours, {"scikit-learn": theirs}, np.testing.assert_array_equal)


def test_kmedoids(compare):
    X = real("magic")

    def peer():
        return kmedoids.fasterpam(metrics.pairwise_distances(X), 20, random_state=0).loss

    def check(model, loss):
        assert model.inertia_ <= 1.01 * loss

    ours = partial(fastclust.KMedoids(20, random_state=0).fit, X)
    compare("KMedoids(20), magic", ours, {"pairwise_distances and kmedoids": peer}, check, "5x")
