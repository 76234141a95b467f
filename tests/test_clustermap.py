import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import LogNorm, same_color
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy

import fastclust
from fastclust._drawing.canvas import colour

from .datasets import blobs
from .drawing import drawn_labels

X = blobs(24, 5)


def clustermap(*arguments, **options):
    return fastclust.plot.clustermap(*arguments, figure=Figure((8, 8)), **options)


def image(picture, name="heatmap"):
    return picture.axes[name].images[0]


@pytest.mark.parametrize(("metric", "method"), [("euclidean", "ward"), ("correlation", "average")])
def test_the_order_is_scipys(metric, method):
    picture = clustermap(X, metric=metric)
    assert_allclose(picture.row_linkage, hierarchy.linkage(X, method, metric))
    assert_allclose(picture.col_linkage, hierarchy.linkage(X.T, method, metric))
    assert_array_equal(picture.row_order, hierarchy.leaves_list(picture.row_linkage))
    assert_array_equal(picture.col_order, hierarchy.leaves_list(picture.col_linkage))
    assert_array_equal(image(picture).get_array(), X[picture.row_order][:, picture.col_order])
    assert picture.row_clusters.max() + 1 == fastclust.suggest_cut(picture.row_linkage).n_clusters


def test_names_trees_and_bars_line_up_with_the_map():
    rows, columns = [f"$row {i}$ with a long name" for i in range(24)], list("abcde")
    picture = clustermap(pd.DataFrame(X, rows, columns), row_clusters=3, col_clusters=list("xyxyx"))
    ax, parts = picture.axes["heatmap"], picture.axes
    shown = [label.get_text().replace("\\", "") for label in drawn_labels(ax.yaxis)]
    assert shown == [rows[i] for i in picture.row_order]
    assert [x.get_text() for x in ax.get_xticklabels()] == [columns[i] for i in picture.col_order]
    for name in "row_tree", "row_clusters":
        assert parts[name].get_ylim() == ax.get_ylim() == (24, 0)
        assert_allclose(parts[name].bbox.intervaly, ax.bbox.intervaly)
    for name in "col_tree", "col_clusters":
        assert parts[name].get_xlim() == ax.get_xlim() == (0, 5)
        assert_allclose(parts[name].bbox.intervalx, ax.bbox.intervalx)
    bar = image(picture, "row_clusters").get_array()[:, 0]
    assert same_color(bar.data, list(map(colour, picture.row_clusters[picture.row_order])))
    for lines in parts["row_tree"].collections:
        corners, shade = np.vstack(lines.get_segments()), lines.get_color()[0]
        for place in corners[corners[:, 0] == 0, 1]:
            assert same_color(shade, bar.data[int(place)]) or same_color(shade, "0.3")
    (legend,) = (a.get_legend() for a in picture.figure.axes if a.get_legend())
    assert [x.get_text() for x in legend.get_texts()] == ["rows", *"012", "columns", *"xy"]
    assert len({patch.get_facecolor() for patch in legend.get_patches()}) == 6
    assert picture.figure.bbox.count_contains(legend.get_window_extent().corners()) == 4


def test_many_rows_are_averaged_into_bands():
    large = blobs(6000, 3)
    picture = clustermap(large, col_linkage=False)
    expected = large[picture.row_order].reshape(2000, 3, 3).mean(axis=1)
    assert_allclose(image(picture).get_array(), expected)
    assert picture.axes["heatmap"].get_ylim() == (6000, 0)
    assert set(picture.axes) == {"heatmap", "scale", "row_tree", "row_clusters"}


def test_gaps_are_blank_if_the_trees_are_given():
    Z = fastclust.linkage(X)
    picture = clustermap(np.where(X > 3, np.nan, X), row_linkage=Z, col_linkage=False)
    assert_array_equal(image(picture).get_array().mask, X[fastclust.leaves_list(Z)] > 3)


def test_one_limit_of_the_scale_decides_the_other():
    assert image(clustermap(X, vmin=-2)).get_clim() == (-2, 2)
    assert image(clustermap(X, vmax=3)).get_clim() == (-3, 3)
    counts = np.arange(400).reshape(20, 20)
    assert image(clustermap(counts, vmin=397)).get_clim() == (397, 399)


def test_the_scale():
    assert sum(image(clustermap(X + 1)).get_clim()) == 0
    assert image(clustermap(X + 50)).get_clim()[0] > 30
    styled = image(clustermap(X, vmin=-1, vmax=2, cmap="gray"))
    assert (styled.get_clim(), styled.cmap.name, styled.colorbar.extend) == (
        (-1, 2),
        "gray",
        "both",
    )
    assert image(clustermap(np.exp(X), norm=LogNorm())).colorbar.extend == "neither"


@pytest.mark.parametrize("table", [X[:1, :1], np.ones((3, 2), bool)])
def test_odd_tables_are_drawn(table):
    picture = clustermap(table)
    picture.figure.savefig(io.BytesIO(), format="raw")
    assert_array_equal(image(picture).get_array(), table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"X": X[:0]}, "X has no rows"),
        ({"X": np.where(np.equal(X, X[3, 2]), np.nan, X)}, "X has NaN at row 3, column 2"),
        ({"X": X * [1, 0, 1, 1, 1], "metric": "cosine"}, "row 1 of X transposed is all zeros"),
        ({"metric": "precomputed"}, "pass its tree"),
        ({"col_linkage": fastclust.linkage(X)}, "col_linkage must have 5 leaves"),
        ({"row_clusters": 25}, "row_clusters must be at most 24"),
        ({"row_clusters": 2, "row_linkage": False}, "row_clusters must be labels"),
        ({"col_clusters": [0, 1]}, "col_clusters must have one value for each of the 5"),
        ({"row_labels": "ab"}, "row_labels must have 24 items"),
    ],
)
def test_refused(options, message):
    with pytest.raises(ValueError, match=message):
        clustermap(**{"X": X, **options})


def test_a_fitted_model_gives_its_tree_and_its_clusters():
    model = fastclust.AgglomerativeClustering(5, linkage="complete").fit(X)
    picture = clustermap(X, row_linkage=model, col_clusters=True)
    assert_array_equal(picture.row_linkage, model.linkage_matrix_)
    assert_array_equal(picture.row_clusters, model.labels_)
    assert picture.col_clusters is not None
