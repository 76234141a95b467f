"""Checks of answers that are too large for a peer, by brute force on a sample of the rows."""

import numpy as np
from scipy.cluster.hierarchy import is_valid_linkage
from sklearn.metrics import pairwise_distances

from tests.oracles import assert_heights_match_members

PROBES = 50  # Each of these rows is measured against all others, which takes seconds in all.
CHUNK_ROWS = 20_000  # Only this many rows are held in float64 at a time.
SLACK = 1e-6  # A distance near zero that comes from a matrix product can be this far out.


def sample(X, count=PROBES):
    """The numbers of some random rows, the same in every run."""
    return np.random.default_rng(0).permutation(len(X))[:count]


def distances(rows, X, metric):
    chunks = (X[first : first + CHUNK_ROWS] for first in range(0, len(X), CHUNK_ROWS))
    rows = rows.astype(float)
    return np.hstack([pairwise_distances(rows, chunk.astype(float), metric) for chunk in chunks])


def first_heights(Z):
    """The height at which each row first merges."""
    heights = np.empty(2 * len(Z))
    heights[Z[:, :2].astype(int)] = Z[:, 2:3]
    return heights[: len(Z) + 1]


def check_tree(Z, X, method, metric="euclidean"):
    """Heights follow from the members, and no merge passed over a closer pair of rows."""
    assert is_valid_linkage(Z)
    assert_heights_match_members(Z, X, method, metric=metric)
    rows, heights = sample(X), first_heights(Z)
    for row, gaps in zip(rows, distances(X[rows], X, metric), strict=True):
        gaps[row] = np.inf
        assert (np.minimum(heights[row], heights) <= gaps + SLACK).all()


def check_dbscan(model, X):
    """A row is a core point if it has enough neighbours, and is labelled by the core ones."""
    rows, labels = sample(X), model.labels_
    is_core = np.isin(np.arange(len(X)), model.core_sample_indices_)
    for row, near in zip(rows, distances(X[rows], X, model.metric) <= model.eps, strict=True):
        assert is_core[row] == (near.sum() >= model.min_samples)
        offered = set(labels[near & is_core]) or {-1}
        assert labels[row] in offered
        assert not is_core[row] or (len(offered) == 1 and labels[row] >= 0)


def check_hdbscan(model, X):
    """A row first merges at its least mutual reachability, and no cluster is too small."""
    rank = (model.min_samples or model.min_cluster_size) - 1
    rows, heights = sample(X), first_heights(model.linkage_matrix_)
    for row, gaps in zip(rows, distances(X[rows], X, model.metric), strict=True):
        own = np.partition(gaps, rank)[rank]
        gaps[row] = np.inf
        near = np.flatnonzero(gaps <= heights[row] + SLACK)
        near = near[np.unique(X[near], axis=0, return_index=True)[1]]  # One of each copy will do.
        cores = np.partition(distances(X[near], X, model.metric), rank)[:, rank]
        least = max(own, np.maximum(cores, gaps[near]).min())
        np.testing.assert_allclose(heights[row], least, atol=SLACK)
    assert (np.bincount(model.labels_ + 1)[1:] >= model.min_cluster_size).all()
