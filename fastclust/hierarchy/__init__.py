"""Hierarchical clustering, with the names and results of ``scipy.cluster.hierarchy``."""

from ._clustering import AgglomerativeClustering
from ._cuts import Cut, cut_tree, fcluster, fclusterdata, suggest_cut
from ._dendrogram import dendrogram
from ._divisive import divisive
from ._input import is_valid_linkage
from ._linkage import linkage
from ._newick import to_newick
from ._ordering import leaves_list, optimal_leaf_ordering
from ._statistics import cophenet, cophenetic_correlation, inconsistent

__all__ = [
    "AgglomerativeClustering",
    "Cut",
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
    "suggest_cut",
    "to_newick",
]
