"""The attributes that are saved for each class, and the form of each."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .._core.arrays.observations import ITEM_TYPES
from .._core.arrays.sparse_rows import SparseRows
from .._core.density.condensed_tree import RECORD
from ..density import DBSCAN, HDBSCAN
from ..hierarchy import AgglomerativeClustering, FeatureAgglomeration
from ..kmeans import KMeans
from ..kmedoids import KMedoids
from ..segmentation import Profile, Rule, Segmentation, Step
from ..segmentation._describing.alternatives import Alternative
from ..segmentation._describing.summary import Summary
from ..segmentation._drift import Baseline
from ..segmentation._encoding.recipe import Recipe
from ..segmentation._reading.column import Column
from ..segmentation._reading.reader import Reader
from ..segmentation._reading.rollup import Rollup
from ..selection import COLUMNS, KChoice


class Shaped(NamedTuple):
    """The form of an array. Axes with the same name have the same length throughout a file."""

    dtypes: tuple[Any, ...]
    axes: tuple[str, ...]
    kind: Any = np.ndarray


class Each(NamedTuple):
    """The form of a list of one type. If `axis` is given, the list has that axis's length."""

    kind: type
    axis: str | None = None
    container: type = list  # The attribute has this type, though JSON has only lists.


FREE = ""  # An axis of this name may have any length.


def floats(*axes: str) -> Shaped:
    return Shaped((np.float64, np.float32), axes)


def integers(*axes: str) -> Shaped:
    return Shaped((np.int64, np.int32), axes)


ESTIMATORS = (KMeans, AgglomerativeClustering, DBSCAN, HDBSCAN)  # A segmentation holds one.
MODELS = (Segmentation, KMedoids, FeatureAgglomeration, *ESTIMATORS)

# A form is a Shaped, an Each, a type, None, or a list of forms of which any will do. An attribute
# that a file lacks is read as None, so the form of a new attribute must allow that.
FITTED = {
    "labels_": integers("n"),
    "n_features_in_": int,
    "feature_names_in_": [Each(str, "d"), None],
    "_column_names": [Each(str, "d"), None],
}
NEIGHBOUR_ESTIMATOR = {
    **FITTED,
    "_metric": str,
    "_options": dict,
    "_known": [
        Shaped(tuple(ITEM_TYPES), ("known", "stored")),
        floats("known", "d")._replace(kind=SparseRows),
        integers("known"),
    ],
    "_coding": [int, list, None],  # The number of packed bits, or the types of mixed columns.
}
TREE = {
    "linkage_matrix_": floats("merges", "four"),
    "n_leaves_": int,
    "n_connected_components_": int,
    "_is_constrained": [bool, None],
}
FORMS: dict[type, dict[str, Any]] = {
    KMeans: {
        **FITTED,
        "cluster_centers_": floats("k", "d"),
        "inertia_": float,
        "n_iter_": int,
        "_metric": [str, None],  # Files without it are Euclidean.
    },
    KMedoids: {
        **NEIGHBOUR_ESTIMATOR,
        "medoid_indices_": integers("known"),
        "inertia_": float,
        "n_iter_": int,
    },
    AgglomerativeClustering: {**NEIGHBOUR_ESTIMATOR, **TREE},
    FeatureAgglomeration: {**FITTED, **TREE},
    DBSCAN: {**NEIGHBOUR_ESTIMATOR, "core_sample_indices_": integers("known"), "_eps": float},
    HDBSCAN: {
        **NEIGHBOUR_ESTIMATOR,
        "linkage_matrix_": floats("merges", "four"),
        "probabilities_": floats("n"),
        "outlier_scores_": floats("n"),
        "condensed_tree_": Shaped((RECORD,), ("records",)),
        "cluster_nodes_": integers("k"),
        "centroids_": [floats("k", "d"), None],
        "medoids_": [floats("k", "d"), None],
        "cluster_persistence_": [floats("k"), None],
        **{name: [floats("n"), None] for name in ["_weights", "_shares"]},
        "_least_levels": floats("k + 1"),
        "_rank": int,
        "_alpha": float,
    },
    Segmentation: {
        "labels_": integers("rows"),
        "outliers_": Shaped((np.bool_,), ("rows",)),
        "profile_": Profile,
        "steps_": Each(Step),
        "choice_": [KChoice, None],
        "cut_": [float, None],
        "stability_": [float, None],
        "natural_": [bool, None],
        "left_out_": dict,
        "_reader": Reader,
        "_baseline": [Baseline, None],
        "_recipe": Recipe,
        "_estimator": list(ESTIMATORS),
        "_segments": integers("clusters + 1"),
        "_sample": floats("drawn", "d"),
        "_sample_labels": integers("drawn"),
        "_tree": [floats("drawn - 1", "four"), None],
        "_alternatives": Each(Alternative),
    },
    Reader: {
        "sources": Each(Column, "sources", tuple),
        "missing": Each(str, None, tuple),
        "decimal": str,
        "rollup": [Rollup, None],
    },
    Column: {
        **dict.fromkeys(["name", "kind", "unit"], str),
        "levels": Each(str, None, tuple),
        "has_others": bool,
        "sentinels": Each(float, None, tuple),
        "latest": float,
    },
    Rollup: {"by": str, "operations": Each(str, "sources", tuple)},
    Baseline: {
        "ranges": floats("columns", "two"),
        "magnitudes": floats("columns", "quantiles"),
        "gaps": floats("columns"),
    },
    Recipe: {
        "owners": integers("d"),
        **dict.fromkeys(["levels", "fills", "bends", "centres", "scales"], floats("d")),
        "unit_rows": bool,
    },
    Profile: {
        "names": Each(str, "segments"),
        **dict.fromkeys(["sizes", "outliers"], integers("segments")),
        "unassigned": int,
        "rules": Each(Rule),
        "stability": floats("segments"),
        "_summaries": Each(Summary),
    },
    Summary: {
        "column": Column,
        "is_clustered": bool,
        **dict.fromkeys(["means", "medians"], floats("segments + 1")),
        "shares": floats("segments + 1", FREE),
        "contrasts": floats("segments"),
        "importance": float,
    },
    Rule: {"conditions": Each(str, None, tuple), "coverage": float, "precision": float},
    Alternative: {"names": Each(str), "overlaps": floats(FREE, "segments")},
    Step: {"option": str, "text": str},
    KChoice: {
        "table": Shaped((COLUMNS,), ("tried",)),
        **dict.fromkeys(["elbow", "silhouette", "calinski_harabasz"], int),
        "best_k": [int, None],
        "has_structure": [bool, None],
        "reason": str,
        "labels": dict,
        "linkage_matrix": None,
    },
}


def conforms(value: Any, form: Any, lengths: dict[str, int]) -> bool:
    """Return whether a value has a form, and record the length of each new axis in `lengths`."""
    if isinstance(form, list):
        return any(conforms(value, each, lengths) for each in form)
    if isinstance(form, Shaped):
        return (
            isinstance(value, form.kind)
            and value.dtype in form.dtypes
            and value.ndim == len(form.axes)
            and all(
                a == FREE or lengths.setdefault(a, n) == n
                for a, n in zip(form.axes, value.shape, strict=True)
            )
        )
    if isinstance(form, Each):
        return (
            isinstance(value, list)
            and all(type(item) is form.kind for item in value)
            and (form.axis is None or lengths.setdefault(form.axis, len(value)) == len(value))
        )
    return value is None if form is None else type(value) is form
