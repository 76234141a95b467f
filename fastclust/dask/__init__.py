"""The same kernels on Dask arrays, under any of Dask's schedulers. Needs the ``dask`` extra."""

try:
    import dask.array  # noqa: F401
except ImportError as error:
    raise ImportError("fastclust.dask needs Dask, from the `dask` extra") from error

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
