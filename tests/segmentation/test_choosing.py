"""The default is steady, and says how far its segments can be trusted."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy

from fastclust import adjusted_rand_score, segment

from ..datasets import noise, path
from .tables import TRUTH, customers, told


@pytest.mark.parametrize("k", [2, 4, 7])
def test_separate_groups_are_found_and_called_natural(k):
    truth = np.arange(280) % k
    model = segment(noise(280, 8) + 7 * np.eye(8)[truth] + 5 * (truth % 2)[:, None])
    assert adjusted_rand_score(model.labels_, truth) > 0.95
    assert model.natural_
    assert min(model.stability_, *model.profile_.stability) > 0.9
    assert "are stable" in model.verdict_


@pytest.mark.parametrize(
    "centres",
    [
        [[0, 0, 0], [9, 0, 0]],
        [[0, 0, 0], [7, 7, 0], [40, 0, 40], [0, 40, 40]],
        [[0, 0, 0], [6, 6, 0], [30, 0, 30], [36, 6, 30], [0, 30, 30], [6, 36, 30]],
    ],
    ids=len,
)
def test_separate_groups_are_neither_sliced_nor_joined(centres):
    truth = np.arange(300) % len(centres)
    model = segment(noise(300, 3) + np.array(centres)[truth])
    assert adjusted_rand_score(model.labels_, truth) > 0.98


def test_two_groups_are_divided_further_along_related_columns():
    X = noise(300, 3) + 4 * noise(300, 1, 1) + np.arange(300)[:, None] % 2 * [20, -20, 0]
    assert segment(X).labels_.max() > 1


def test_a_number_of_segments_that_other_rows_might_change_is_declared():
    model = segment(np.random.default_rng(0).random((400, 4)))
    assert "close call" in told(model, "k")
    assert "might give another number" in model.verdict_
    assert "close call" not in told(segment(customers()), "k")


def test_noise_is_not_called_natural():
    rng = np.random.default_rng(0)
    for table in rng.random((300, 2)), rng.integers(2, size=(300, 3)):
        assert "not natural groups" in str(segment(table))
    assert "do not rely on them" in segment(noise(200, 12), 6).verdict_
    assert segment(customers(), 9, exclude="town").natural_ is False


@pytest.mark.parametrize("method", ["auto", "ward"])
def test_an_unrelated_category_makes_no_natural_groups(method):
    rng = np.random.default_rng(0)
    table = {"x": rng.random(200), "y": rng.random(200), "region": rng.choice([*"abcd"], 200)}
    model = segment(table, range(3, 5), method)
    assert model.natural_ is False
    assert "structureless" not in model.choice_.reason


def test_a_splinter_hides_none_of_the_groups():
    truth = np.arange(400) % 5
    X = np.c_[noise(400, 5) + 9 * np.eye(5)[truth], np.zeros(400)]
    X[0, -1] = 500
    model = segment(X)
    assert adjusted_rand_score(model.labels_, truth) > 0.98


@pytest.mark.parametrize("method", ["auto", "ward", "kmeans", "divisive"])
def test_k_may_be_a_range(method):
    assert_array_equal(segment(customers(), range(2, 5), method).labels_, TRUTH)
    assert segment(customers(), [5, 7], method, min_share=0).labels_.max() in (4, 6)


def test_the_order_of_rows_and_columns_does_not_matter():
    X, order = noise(200, 3), np.random.default_rng(1).permutation(200)
    assert adjusted_rand_score(segment(X).labels_[order], segment(X[order, ::-1]).labels_) == 1


def test_the_top_branches_of_the_tree_are_the_segments():
    X = noise(150, 2)
    model = segment(X, 5, scale="none")
    Z = model.linkage_matrix_
    assert hierarchy.is_valid_linkage(Z)
    assert adjusted_rand_score(hierarchy.fcluster(Z, model.cut_, "distance"), model.labels_) == 1
    within = [hierarchy.ward(X[model.labels_ == i])[:, 2] for i in range(5)]
    assert_allclose(Z[:-4, 2], np.sort(np.concatenate(within)))
    sampled = segment(customers(), sample_size=40)
    assert (len(sampled.linkage_matrix_), len(sampled.labels_)) == (39, 90)
    assert "sample of 40 rows" in told(sampled, "sample_size")


@pytest.mark.parametrize(("name", "ks"), [("country", [3, 4, 5]), ("mall", [4, 5, 6])])
def test_real_tables_keep_their_segments_in_samples(name, ks):
    table = pd.read_csv(path(f"tables/{name}.csv"))
    labels = segment(table).labels_
    samples = [table.sample(frac=0.9, random_state=seed) for seed in range(5)]
    scores = [adjusted_rand_score(labels[rows.index], segment(rows).labels_) for rows in samples]
    assert np.median(scores) >= 0.8
    assert labels.max() + 1 in ks


def test_wine_is_sorted_into_its_classes():
    table = pd.read_csv(path("tables/wine.csv"))
    assert adjusted_rand_score(segment(table, describe=["class"]).labels_, table["class"]) >= 0.85
