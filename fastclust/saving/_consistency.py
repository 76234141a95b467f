"""Checks that a loaded model's values agree with each other, before anything uses them."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._neighbors.estimator import NeighbourEstimator
from .._neighbors.quorum import greatest_rank
from .._utils.estimator import Estimator
from .._utils.table import Table
from .._utils.types import Array
from ..density import DBSCAN, HDBSCAN
from ..distance._sources import from_points, read_stored
from ..hierarchy import AgglomerativeClustering, FeatureAgglomeration
from ..hierarchy._input import as_tree
from ..kmeans._assignment import unit_centres
from ..kmeans._estimator import METRICS, KMeans
from ..kmedoids import KMedoids
from ..segmentation import Segmentation
from ..segmentation._describing.alternatives import Alternative
from ..segmentation._describing.summary import Summary
from ..segmentation._drift import QUANTILES, Baseline
from ..segmentation._encoding.recipe import Recipe
from ..segmentation._reading.cells import NUMBER
from ..segmentation._reading.column import KINDS, Column
from ..segmentation._reading.reader import Reader
from ..segmentation._reading.rollup import OPERATIONS


def check(part: Any, lengths: dict[str, int]) -> None:
    """Apply the rules for a part's class. `lengths` has the length of each axis in the schema."""
    for kind, rules in RULES.items():
        if isinstance(part, kind):
            rules(part, lengths)


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _require_range(values: Array, name: str, low: int, end: int) -> None:
    inside = ((low <= values) & (values < end)).all()
    _require(inside, f"{name} has a value outside {low} to {end - 1}")


def _estimator(model: Estimator, lengths: dict[str, int]) -> None:
    width = model.n_features_in_
    _require(0 < width == lengths.setdefault("d", width), "n_features_in is not the arrays' width")
    _require(len(model.labels_), "labels is empty")
    least = -1 if isinstance(model, DBSCAN | HDBSCAN) else 0
    _require_range(model.labels_, "labels", least, lengths.get("k", lengths["n"]))


def _kmeans(model: KMeans, lengths: dict[str, int]) -> None:
    Table(model.cluster_centers_, "cluster_centers").checked()
    _require(model._metric in METRICS, f"metric is not one of {', '.join(METRICS)}")
    if model._metric == "cosine":
        unit_centres(model.cluster_centers_)  # This refuses a centre of zeros.


def _neighbour_estimator(model: NeighbourEstimator, lengths: dict[str, int]) -> None:
    known, precomputed = model._known, model._metric == "precomputed"
    _require(known.ndim == (1 if precomputed else 2), "known does not suit the metric")
    if precomputed:
        _require_range(known, "known", 0, model.n_features_in_)
        return
    table = read_stored(known, model._coding, model._metric, "known")
    _require(table.width == model.n_features_in_, "n_features_in is not the arrays' width")
    if len(known):
        from_points([table], model._metric, model._options)


def _tree(model: AgglomerativeClustering | HDBSCAN, lengths: dict[str, int]) -> None:
    leaves = as_tree(model.linkage_matrix_, "linkage_matrix").count
    counts = {leaves, lengths["n"], lengths["known"], getattr(model, "n_leaves_", leaves)}
    _require(len(counts) == 1, "linkage_matrix, labels and known differ in their number of rows")


def _features(model: FeatureAgglomeration, lengths: dict[str, int]) -> None:
    leaves = as_tree(model.linkage_matrix_, "linkage_matrix").count
    counts = {leaves, lengths["n"], lengths["d"], model.n_leaves_}
    _require(len(counts) == 1, "linkage_matrix and labels do not suit the number of columns")


def _kmedoids(model: KMedoids, lengths: dict[str, int]) -> None:
    _require_range(model.medoid_indices_, "medoid_indices", 0, lengths["n"])
    _require_range(model.labels_, "labels", 0, lengths["known"])


def _dbscan(model: DBSCAN, lengths: dict[str, int]) -> None:
    _require_range(model.core_sample_indices_, "core_sample_indices", 0, lengths["n"])
    _require(model._eps > 0, "eps is not above 0")


def _hdbscan(model: HDBSCAN, lengths: dict[str, int]) -> None:
    count, records = lengths["n"], model.condensed_tree_
    _require(1 <= model._rank <= count, f"rank is outside 1 to {count}")
    _require(model._alpha > 0, "alpha is not above 0")
    _require(lengths["k + 1"] == lengths["k"] + 1, "least_levels does not suit cluster_nodes")
    if (shares := model._shares) is not None:
        enough = shares.dtype == float and shares.min() > 0 and greatest_rank(shares) == model._rank
        _require(enough, "shares does not suit rank")
    _require(len(records) >= count, "condensed_tree lacks some rows")
    _require_range(records["parent"], "condensed_tree", count, len(records) + 1)
    _require_range(records["child"], "condensed_tree", 0, len(records) + 1)
    _require_range(model.cluster_nodes_, "cluster_nodes", count, len(records) + 1)


def _column(column: Column, lengths: dict[str, int]) -> None:
    _require(column.kind in KINDS, f"a column's kind is not one of {', '.join(KINDS)}")
    count = len(column.level_values)
    suits = count == 2 if column.kind == "flag" else column.is_amount == (count == 0)
    _require(suits and np.isfinite(column.latest), f"column {column.name!r} does not suit its kind")


def _reader(reader: Reader, lengths: dict[str, int]) -> None:
    _require(reader.decimal in NUMBER, "decimal is not a decimal mark")
    operations = reader.rollup.operations if reader.rollup else ()
    _require({*operations} <= {*OPERATIONS}, "the roll-up has an unknown operation")


def _baseline(baseline: Baseline, lengths: dict[str, int]) -> None:
    widths = lengths["two"], lengths["quantiles"]
    _require(widths == (2, len(QUANTILES)), "the baseline has the wrong shape")


def _summary(summary: Summary, lengths: dict[str, int]) -> None:
    shape = len(summary.contrasts) + 1, len(summary.column.labels)
    _require(summary.shares.shape == shape, "a summary does not suit its column")


def _alternative(alternative: Alternative, lengths: dict[str, int]) -> None:
    suits = len(alternative.names) == len(alternative.overlaps)
    _require(suits and (alternative.overlaps.sum(axis=1) > 0).all(), "an alternative is incomplete")


def _recipe(recipe: Recipe, lengths: dict[str, int]) -> None:
    finite = np.isfinite([recipe.bends, recipe.centres, recipe.scales]).all()
    _require(finite and not np.isinf(recipe.fills).any(), "the recipe is not finite")
    _require((recipe.scales > 0).all() and (recipe.bends >= 0).all(), "a scale is not above 0")


def _segmentation(model: Segmentation, lengths: dict[str, int]) -> None:
    count, estimator, segments = lengths["segments"], model._estimator, model._segments
    for name in "labels_", "_segments", "_sample_labels":
        _require_range(getattr(model, name), name.strip("_"), -1, count)
    clusters = lengths.get("k", int(estimator.labels_.max()) + 1)
    _require(len(segments) == clusters + 1 and segments[-1] == -1, "segments does not suit labels")
    sizes = np.bincount(model.labels_ + 1, minlength=count + 1).tolist()
    profile = model.profile_
    _require(lengths.get("tried", 1), "the choice has no scores")
    _require(sizes == [profile.unassigned, *profile.sizes], "the profile does not suit labels")
    has_tree = isinstance(estimator, AgglomerativeClustering) or model._tree is not None
    _require(has_tree == (model.cut_ is not None), "cut does not suit the estimator")
    if model._tree is not None:
        _require(
            as_tree(model._tree, "tree").count == lengths["drawn"], "tree does not suit sample"
        )
    names = [column.name for column in model._reader.columns]
    _require(names == profile.columns, "the profile does not suit the reader")
    _require(lengths.get("columns", len(names)) == len(names), "the baseline lacks some columns")
    _require({*model._recipe.owners} == {*range(len(names))}, "the recipe does not suit the reader")


RULES: dict[Any, Any] = {
    Estimator: _estimator,
    KMeans: _kmeans,
    NeighbourEstimator: _neighbour_estimator,
    AgglomerativeClustering | HDBSCAN: _tree,
    FeatureAgglomeration: _features,
    KMedoids: _kmedoids,
    DBSCAN: _dbscan,
    HDBSCAN: _hdbscan,
    Column: _column,
    Reader: _reader,
    Baseline: _baseline,
    Summary: _summary,
    Alternative: _alternative,
    Recipe: _recipe,
    Segmentation: _segmentation,
}
