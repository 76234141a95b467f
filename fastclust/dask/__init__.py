"""The same kernels on Dask arrays, under any of Dask's schedulers. Needs the ``dask`` extra."""

# ruff: noqa: E402
from .._utils.extras import require

require("fastclust.dask", "dask", "dask.array")

from ._hierarchy import ApproximateTree, approximate_linkage
from ._kmeans import KMeans
from ._metrics import calinski_harabasz_score, silhouette_samples, silhouette_score
from ._prediction import predict

__all__ = [
    "ApproximateTree",
    "KMeans",
    "approximate_linkage",
    "calinski_harabasz_score",
    "predict",
    "silhouette_samples",
    "silhouette_score",
]
