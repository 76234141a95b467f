import io
import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib import style
from matplotlib.colors import same_color, to_rgb
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import fastclust
from fastclust import plot
from fastclust._drawing.canvas import colour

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


def test_only_hdbscan_has_a_condensed_tree(ax):
    with pytest.raises(TypeError, match="HDBSCAN, not fastclust's DBSCAN"):
        plot.condensed_tree(fastclust.DBSCAN().fit(X), ax=ax)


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


def test_a_label_has_one_colour_in_every_picture(ax):
    labels = np.arange(20) ** 2 // 3
    plot.scatter(np.column_stack([labels, labels]), labels, ax=ax)
    colours = {line.get_xdata()[0]: line.get_color() for line in ax.lines}
    assert [colours[label] for label in (0, 1, 3, 5, 8)] == ["C0", "C1", "C3", "C5", "C8"]
    bars = plot.silhouette(X[:4], [12.0, 12.0, 120.0, 120.0], ax=Figure().subplots()).collections
    assert same_color([bar.get_facecolor()[0] for bar in bars], [colours[12], colours[120]])


@pytest.mark.parametrize("theme", ["default", "ggplot", "grayscale"])
@pytest.mark.parametrize("labels", [np.arange(-1, 99), np.arange(12).astype(str), [-3, -2, 0.5]])
def test_no_two_clusters_share_a_colour_and_none_is_grey(theme, labels):
    with style.context(theme):
        lines = plot.scatter(X[: len(labels)], labels, ax=Figure().subplots()).lines
        colours = [to_rgb(line.get_color()) for line in lines]
    assert len(set(colours)) == len(labels)
    assert [np.ptp(colour) < 0.1 for colour in colours] == [label == -1 for label in labels]


@pytest.mark.parametrize("size", [{"s": 9}, {"ms": 3}, {"markersize": 3}])
def test_scatter_passes_styling_on(ax, size):
    plot.scatter(X, np.arange(400) % 12, ax=ax, alpha=0.3, marker="x", linewidths=2, **size)
    styles = {(x.get_alpha(), x.get_marker(), x.get_mew(), x.get_markersize()) for x in ax.lines}
    assert styles == {(0.3, "x", 2, 3)}


@pytest.mark.parametrize("clusters", [3, 40])
@pytest.mark.parametrize("draw", [plot.scatter, plot.silhouette])
def test_long_names_are_all_shown_and_cover_nothing(draw, clusters):
    ax = Figure().subplots()
    names = [f"a long name for the cluster {i**2 % 401 % clusters}" for i in range(400)]
    draw(X, names, ax=ax)
    labels, key = drawn_labels(ax.yaxis), ax.get_legend()
    assert set(names) <= {text.get_text() for text in [*labels, *key.get_texts()]}
    for part in ax.yaxis.label, key, *labels:
        assert ax.figure.bbox.count_contains(part.get_window_extent().corners()) == 4
    marks = [x.get_transform().transform(x.get_xydata()) for x in ax.lines]
    marks += [ax.transData.transform(x.get_paths()[0].vertices) for x in ax.collections]
    assert key.get_window_extent().y0 > np.vstack(marks)[:, 1].max() or (
        key.get_window_extent().x0 > ax.bbox.x1
    )


def test_a_legend_stays_off_the_next_axes():
    left, right = Figure(figsize=(12, 4)).subplots(1, 2)
    place = right.bbox.frozen()
    plot.scatter(X, np.where(X[:, 0] > 0, "a rather long name", "b"), ax=left)
    assert left.get_legend().get_window_extent().x1 < right.bbox.x0 == place.x0


def test_the_condensed_tree_numbers_its_clusters(ax):
    model = fastclust.HDBSCAN(4).fit(X)
    icicles = plot.condensed_tree(model, ax=ax).collections[0]
    assert [text.get_text() for text in ax.texts] == list(map(str, range(model.labels_.max() + 1)))
    middles = np.array([path.get_extents().intervalx.mean() for path in icicles.get_paths()])
    for label, text in enumerate(ax.texts):
        above = icicles.get_facecolor()[np.isclose(middles, text.get_position()[0])]
        assert any(same_color(shade, colour(label)) for shade in above)
    for a, b in itertools.combinations([text.get_window_extent() for text in ax.texts], 2):
        assert not a.overlaps(b)


def test_a_wide_table_is_drawn_from_its_rows(ax):
    wide = np.tile(X[:3], 30_000)
    plot.scatter(wide, [0, 0, 0], ax=ax)
    assert_allclose(fastclust.pdist(ax.lines[0].get_xydata()), fastclust.pdist(wide))
