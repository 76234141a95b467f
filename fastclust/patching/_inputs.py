"""The input on which fastclust and the original agree. Any other is declined."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from .._utils.sparse_table import as_csr, is_sparse
from .._utils.table import Table
from .._utils.types import Array
from ..distance._registry import metric_name
from ._targets import require

# Between these magnitudes no square overflows or underflows, which the originals would let happen.
LARGEST, SMALLEST = 1e150, 1e-150
REAL_METRICS = {
    *("braycurtis", "canberra", "chebyshev", "cityblock", "correlation", "cosine", "euclidean"),
    *("hamming", "jensenshannon", "mahalanobis", "minkowski", "seuclidean", "sqeuclidean"),
}
BOOLEAN_METRICS = {"dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule"}
SKLEARN_SYNONYMS = ("l1", "l2", "manhattan")
SPARSE_METRICS = ("cityblock", "cosine", "euclidean", *SKLEARN_SYNONYMS)
# scikit-learn lacks the first of these, and takes the other two only with their options.
NOT_IN_SKLEARN = ("jensenshannon", "mahalanobis", "seuclidean")


def plain_array(value: Any) -> Array:
    """Numbers from a list, a NumPy array or pandas. Other arrays may decide the result's type."""
    pandas: Any = sys.modules.get("pandas")
    is_pandas = pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)
    is_plain = type(value) in (list, tuple, np.ndarray, np.memmap)
    require(is_plain or is_pandas, f"an argument is a {type(value).__name__}")
    array = np.asarray(value)
    require(array.dtype.kind in "biuf" and array.itemsize <= 8, f"an array holds {array.dtype}")
    return array


def finite_array(value: Any) -> Array:
    """A plain array of finite values, of moderate size."""
    array = plain_array(value)
    require(array.size > 0 and array.ndim in (1, 2), f"an array has shape {array.shape}")
    extent = Table.of_any_shape(array, "the input").extent
    require(extent.magnitude < LARGEST and extent.tiny > SMALLEST, "the values are extreme")
    return array


def finite_rows(value: Any) -> Any:
    """A finite array, or a finite sparse matrix, which is put in CSR form."""
    if not is_sparse(value):
        return finite_array(value)
    rows = as_csr(value, "the input")
    finite_array(rows.data)
    return rows


def _shared_metric(metric: Any, *tables: Array) -> str:
    """Our name for a metric, if the libraries all define it alike on these rows."""
    name: str = metric_name(metric)
    require(isinstance(name, str), "the metric is not given by name")
    if name in BOOLEAN_METRICS:
        binary = all(rows.dtype == bool or ((rows == 0) | (rows == 1)).all() for rows in tables)
        require(binary, f"the metric is {name}, but the values are not all 0 or 1")
    else:
        require(name in REAL_METRICS, f"the metric is {name}")
    if name in ("braycurtis", "dice", "sokalsneath"):  # SciPy gives NaN for two rows of zeros.
        require(all(rows.any(axis=1).all() for rows in tables), "a row is all zeros")
    return name


def scipy_metric(metric: Any, *tables: Array) -> str:
    """Our name for a metric that SciPy knows too. It lacks some of ours, such as manhattan."""
    name = _shared_metric(metric, *tables)
    if name == "cosine":
        require(all(rows.any(axis=1).all() for rows in tables), "a row is all zeros")
    aliases = sys.modules["scipy.spatial.distance"]._METRIC_ALIAS
    require(metric.lower() in aliases, f"the metric is {metric}")
    return name


def sklearn_metric(metric: Any, rows: Array, options: dict[str, Any] | None = None) -> str:
    """Our name for a metric, if scikit-learn defines it as we do, and has no fault to find."""
    if is_sparse(rows):
        require(metric in SPARSE_METRICS, f"the rows are sparse, and the metric is {metric}")
    if metric == "minkowski" and options is not None:
        require(options.keys() == {"p"} and options["p"] >= 1, "the exponent is unusual")
    else:
        require(not options, "the metric has options")
    if metric == "precomputed":
        require(rows.min() >= 0, "a distance is negative")
    if metric in ("precomputed", "haversine"):
        return str(metric)
    name = _shared_metric(metric, rows)
    is_shared = metric in (name, *SKLEARN_SYNONYMS) and name not in NOT_IN_SKLEARN
    require(is_shared, f"the metric is {metric}")
    if name == "braycurtis":  # Its trees divide by the sum of the magnitudes.
        require(rows.min() >= 0, "a value is negative")
    return name
