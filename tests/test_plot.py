import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import same_color
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import fastclust
from fastclust import plot

from .datasets import HARD, blobs
from .drawing import drawn_labels

X = blobs(400, 3)


@pytest.fixture
def ax():
    figure = Figure()
    yield figure.subplots()
    figure.savefig(io.BytesIO())  # a fault in a label or a limit shows only now


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_elbow(ax):
    choice = fastclust.choose_k(X)
    assert_array_equal(plot.elbow(choice, ax=ax).lines[0].get_ydata(), choice.table["inertia"])
    assert f"elbow: k = {choice.elbow}" in legend(ax)


@pytest.mark.parametrize("score", ["silhouette", "calinski_harabasz", "davies_bouldin"])
def test_scores(ax, score):
    choice = fastclust.choose_k(np.vstack([X, [999, 0, 0]]), method="ward")
    assert_array_equal(plot.scores(choice, score, ax=ax).lines[0].get_ydata(), choice.table[score])
    assert legend(ax) == ["only peels off outliers", f"recommended: k = {choice.best_k}"]


def test_silhouette(ax):
    labels = np.arange(400) % 4 - 1
    plot.silhouette(X, labels, ignore_noise=True, ax=ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["0", "1", "2"]
    assert legend(ax) == [f"mean = {fastclust.silhouette_score(X, labels, ignore_noise=True):.3f}"]


@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize("clusters", [3, 50])
def test_scatter_draws_every_row(ax, width, clusters):
    plot.scatter(X[:, :width], np.arange(400) % clusters - 1, ax=ax)
    x = np.concatenate([line.get_xdata() for line in ax.lines])
    assert len(x) == 400
    assert_allclose(
        x.var(ddof=1), np.linalg.eigvalsh(np.cov(X.T))[-1] if width > 2 else X[:, 0].var(ddof=1)
    )


def test_text_stays_text(ax):
    table = pd.DataFrame(X[:, :2], columns=[r"$\oops$", "b"])
    plot.scatter(table, np.where(X[:, 0] > 0, "_low $^$", "high"), ax=ax)
    assert legend(ax) == [r"_low \$^\$", "high"]


def test_k_distance(ax):
    plot.k_distance(X, 4, ax=ax)
    assert_array_equal(ax.lines[0].get_ydata(), np.sort(fastclust.k_distances(X, 4)))
    assert ax.lines[1].get_ydata()[0] == fastclust.suggest_eps(X, 4)


@pytest.mark.parametrize("rows", [X, HARD["duplicates"](400, 2), np.ones((9, 2))])
def test_condensed_tree(ax, rows):
    model = fastclust.HDBSCAN().fit(rows)
    outlines = plot.condensed_tree(model, ax=ax).collections[0].get_paths()
    sizes = [len(rows), *model.condensed_tree_["child_size"][: -len(rows)]]
    assert_allclose([np.ptp(outline.vertices[:, 0]) for outline in outlines], sizes)


def test_a_single_column_is_drawn_against_the_labels(ax):
    plot.scatter(X[:3, :1], [-1, 0, 5], ax=ax)
    names = {label.get_position()[1]: label.get_text() for label in ax.get_yticklabels()}
    assert [names[line.get_ydata()[0]] for line in ax.lines] == ["-1", "0", "5"]


@pytest.mark.parametrize("draw", [plot.silhouette, plot.scatter])
def test_every_cluster_has_a_label_that_can_be_edited(ax, draw):
    draw(X[:, :1], np.arange(400) % 80, ax=ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == list(map(str, range(80)))
    ax.set_yticklabels([f"n{i}" for i in range(80)])
    labels, places = drawn_labels(ax.yaxis), ax.get_yticks().tolist()
    assert 10 < len(labels) < 40
    assert all(t.get_text() == f"n{places.index(t.get_position()[1])}" for t in labels)


def test_many_clusters_keep_the_colours_of_their_labels(ax):
    labels = np.arange(20) ** 2 // 3
    plot.scatter(np.column_stack([labels, labels]), labels, ax=ax)
    for line in ax.lines:
        assert all(same_color(line.get_color(), f"C{x:.0f}") for x in line.get_xdata())


def test_a_wide_table_is_drawn_from_its_rows(ax):
    wide = np.tile(X[:3], 30_000)
    plot.scatter(wide, [0, 0, 0], ax=ax)
    assert_allclose(fastclust.pdist(ax.lines[0].get_xydata()), fastclust.pdist(wide))
