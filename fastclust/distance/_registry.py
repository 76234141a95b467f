"""The built-in metrics. Everything that the package knows about one is in its entry here."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from .._utils.table import Table
from .._utils.types import Floats
from .._utils.validation import as_choice, as_real
from . import _columnwise as columnwise
from . import _euclidean as euclidean
from ._distances import Distances


class MetricSpec(NamedTuple):
    """One metric.

    `build` gets one table, or the tables of the rows and of the columns, and then the `options`
    that the caller gave. It returns their `Distances`, and so chooses the kernel. Column weights
    `w` reach it checked, and without the columns of zero weight.

    `estimates` has a function for each option whose default comes from the data. An estimator
    fixes those when it is fitted, and Dask asks for them. `check` refuses a table whose finite
    rows the metric cannot take.
    """

    names: tuple[str, ...]
    build: Callable[..., Distances]
    options: tuple[str, ...] = ("w",)
    estimates: tuple[tuple[str, Callable[[Floats], Floats]], ...] = ()
    check: Callable[[Table], None] | None = None


def _minkowski(tables: Sequence[Table], p: float = 2.0, w: Floats | None = None) -> Distances:
    """Three exponents have faster kernels of their own."""
    p = as_real(p, "p", positive=True)
    p = p if p < columnwise.INFINITE_EXPONENT else math.inf
    if name := {1.0: "cityblock", 2.0: "euclidean", math.inf: "chebyshev"}.get(p):
        return METRICS[name].build(tables, w)
    return columnwise.minkowski(tables, p, w)


SPECS = [
    MetricSpec(("braycurtis",), columnwise.braycurtis),
    MetricSpec(("canberra",), partial(columnwise.sum_of_terms, "canberra", degrees=(0, 1))),
    MetricSpec(("chebyshev",), partial(columnwise.sum_of_terms, "chebyshev", degrees=(1, 0))),
    MetricSpec(
        ("cityblock", "l1", "manhattan"),
        partial(columnwise.sum_of_terms, "cityblock", degrees=(1, 1)),
    ),
    MetricSpec(("correlation",), partial(euclidean.angular, centred=True)),
    MetricSpec(("cosine",), partial(euclidean.angular, centred=False)),
    MetricSpec(("euclidean", "l2"), partial(euclidean.plain, "root")),
    MetricSpec(("hamming",), columnwise.hamming),
    MetricSpec(("haversine",), euclidean.haversine, (), check=euclidean.require_angles),
    MetricSpec(("jaccard",), columnwise.jaccard),
    MetricSpec(
        ("mahalanobis",), euclidean.mahalanobis, ("VI",), (("VI", euclidean.inverse_covariance),)
    ),
    MetricSpec(("minkowski",), _minkowski, ("p", "w")),
    MetricSpec(("seuclidean",), euclidean.standardized, ("V",), (("V", euclidean.variances),)),
    MetricSpec(("sqeuclidean",), partial(euclidean.plain, "identity")),
]
METRICS = {name: spec for spec in SPECS for name in spec.names}


def find_metric(metric: Any, options: Iterable[str] = ()) -> MetricSpec:
    """The metric of this name, in any letter case as in SciPy. It must take these `options`."""
    name = metric.lower() if isinstance(metric, str) else metric
    spec = METRICS[as_choice(name, "metric", METRICS)]
    for option in options:
        if option not in spec.options:
            raise TypeError(f"{spec.names[0]} distance takes no argument {option!r}")
    return spec


def metric_name(metric: Any) -> Any:
    """The first name of a built-in metric. Anything else is returned as it is."""
    spec = METRICS.get(metric.lower()) if isinstance(metric, str) else None
    return metric if spec is None else spec.names[0]
