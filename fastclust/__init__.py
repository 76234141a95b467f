"""Exact clustering with SciPy's answers, at sizes where SciPy runs out of memory."""

from ._config import config, show_config
from ._version import __version__
from .distance import cdist, pdist, proximity_matrix, squareform
from .hierarchy import (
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

__all__ = [
    "Cut",
    "__version__",
    "cdist",
    "config",
    "cophenet",
    "cophenetic_correlation",
    "cut_tree",
    "dendrogram",
    "divisive",
    "fcluster",
    "fclusterdata",
    "inconsistent",
    "is_valid_linkage",
    "leaves_list",
    "linkage",
    "optimal_leaf_ordering",
    "pdist",
    "proximity_matrix",
    "show_config",
    "squareform",
    "suggest_cut",
    "to_newick",
]
