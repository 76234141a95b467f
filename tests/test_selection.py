import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

import fastclust
from fastclust import choose_k

from .datasets import noise, path
from .oracles import METHODS

GROUPS = 12 * np.eye(4)[np.arange(600) % 4] + noise(600, 4)


@pytest.mark.parametrize("method", ["kmeans", *METHODS])
def test_every_method_finds_four_groups_and_the_table_is_right(method):
    choice = choose_k(GROUPS, range(2, 9), method)
    assert choice.best_k == choice.elbow == choice.silhouette == choice.calinski_harabasz == 4
    assert "k = 4 has the highest silhouette" in str(choice)
    for row in pd.DataFrame(choice.table).itertuples():
        labels = choice.labels[row.k]
        clusters = [GROUPS[labels == label] for label in range(row.k)]
        assert row.smallest == min(map(len, clusters))
        assert_allclose(row.inertia, sum(len(rows) * rows.var(axis=0).sum() for rows in clusters))
        for name in "silhouette", "calinski_harabasz", "davies_bouldin":
            expected = getattr(metrics, f"{name}_score")(GROUPS, labels)
            assert_allclose(getattr(row, name), expected, rtol=1e-7)


def test_real_groups_are_found_behind_an_outlier():
    choice = choose_k(np.vstack([GROUPS, np.full(4, 1000)]), method="ward")
    assert (choice.silhouette, choice.best_k) == (2, 5)
    assert "only peels off outliers" in choice.reason


def test_junk_that_scores_well_is_not_recommended():
    table = pd.read_csv(path("cc_general.csv"), index_col=0)
    choice = choose_k(fastclust.standardize(table.fillna(table.median())), [4], "average")
    assert round(choice.table["silhouette"][0], 2) == 0.81
    assert choice.best_k is None
    assert "8,944 / 4 / 1 / 1" in choice.reason


def test_a_sample_is_declared():
    choice = choose_k(GROUPS, sample_size=100, metric="cityblock")
    assert choice.best_k == 4
    assert "sample of 100 rows" in choice.reason


@pytest.mark.parametrize("ks", [[], [1, 2], [600], [2.5]])
def test_bad_ks(ks):
    with pytest.raises(ValueError, match="ks"):
        choose_k(GROUPS, ks)
