"""Exact clustering with SciPy's answers, at sizes where SciPy runs out of memory."""

from . import plot
from ._utils.config import config, show_config
from ._version import __version__
from .density import DBSCAN, HDBSCAN, k_distances, suggest_eps
from .distance import cdist, pdist, proximity_matrix, squareform
from .hierarchy import (
    AgglomerativeClustering,
    Cut,
    cophenet,
    cophenetic_correlation,
    cut_tree,
    dendrogram,
    divisive,
    fcluster,
    fclusterdata,
    inconsistent,
    is_valid_linkage,
    leaves_list,
    linkage,
    optimal_leaf_ordering,
    suggest_cut,
    to_newick,
)
from .kmeans import KMeans
from .metrics import (
    calinski_harabasz_score,
    davies_bouldin_score,
    silhouette_samples,
    silhouette_score,
)
from .preprocessing import find_outliers, normalize, standardize
from .saving import load, save
from .segmentation import Segmentation, segment
from .selection import KChoice, choose_k

__all__ = [
    "DBSCAN",
    "HDBSCAN",
    "AgglomerativeClustering",
    "Cut",
    "KChoice",
    "KMeans",
    "Segmentation",
    "__version__",
    "calinski_harabasz_score",
    "cdist",
    "choose_k",
    "config",
    "cophenet",
    "cophenetic_correlation",
    "cut_tree",
    "davies_bouldin_score",
    "dendrogram",
    "divisive",
    "fcluster",
    "fclusterdata",
    "find_outliers",
    "inconsistent",
    "is_valid_linkage",
    "k_distances",
    "leaves_list",
    "linkage",
    "load",
    "normalize",
    "optimal_leaf_ordering",
    "pdist",
    "plot",
    "proximity_matrix",
    "save",
    "segment",
    "show_config",
    "silhouette_samples",
    "silhouette_score",
    "squareform",
    "standardize",
    "suggest_cut",
    "suggest_eps",
    "to_newick",
]
