"""k-means keeps float32 embeddings in float32, although a few dead columns underflow there."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastclust
from fastclust._utils.table import Table
from fastclust.kmeans._dense import ready_to_fit

from .conftest import BYTES, force
from .datasets import embeddings, noise
from .oracles import same_partition

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize("screen", [{}, BYTES], ids=["tiles", "bytes"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_dead_columns_change_nothing(metric, screen, monkeypatch):
    force(monkeypatch, screen)
    X = np.column_stack([embeddings(600, 30), 1e-33 * noise(600, 3)]).astype(np.float32)
    assert ready_to_fit(Table.of(X, "X"))[0].dtype == np.float32
    zeroed = X * (np.arange(33) < 30)
    model, expected = (fastclust.KMeans(20, init=x[:20], metric=metric).fit(x) for x in (X, zeroed))
    assert_array_equal(model.labels_, expected.labels_)
    assert_array_equal(model.predict(X), model.labels_)
    assert_allclose(model.inertia_, expected.inertia_, rtol=1e-6)


def test_rows_that_differ_only_in_tiny_values_are_told_apart():
    groups = np.arange(600) % 3
    X = np.column_stack([np.ones(600), 1e-33 * (groups + 0.01 * noise(600, 1)[:, 0])])
    labels = fastclust.KMeans(3, random_state=0).fit_predict(X.astype(np.float32))
    assert same_partition(labels, groups)
