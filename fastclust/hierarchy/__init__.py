"""Hierarchical clustering, with the names and results of ``scipy.cluster.hierarchy``."""

from .._core.clusters.clusters import METHODS as _METHODS
from ._checks import ClusterWarning as ClusterWarning
from ._checks import correspond, is_monotonic, is_valid_im, is_valid_linkage, num_obs_linkage
from ._clustering import AgglomerativeClustering
from ._cuts import cut_tree, fcluster, fclusterdata
from ._dendrogram import dendrogram
from ._disjoint_set import DisjointSet
from ._divisive import divisive
from ._dynamic import cut_dynamic
from ._features import FeatureAgglomeration
from ._linkage import linkage
from ._matlab import from_mlab_linkage, to_mlab_linkage
from ._maxima import maxdists, maxinconsts, maxRstat
from ._newick import to_newick
from ._nodes import ClusterNode, to_tree
from ._ordering import leaves_list, optimal_leaf_ordering
from ._palette import set_link_color_palette
from ._partitions import is_isomorphic, leaders
from ._shortcuts import average, centroid, complete, linkage_vector, median, single, ward, weighted
from ._statistics import cophenet, cophenetic_correlation, inconsistent
from ._suggestion import Cut, suggest_cut

__all__ = [
    "AgglomerativeClustering",
    "ClusterNode",
    "Cut",
    "DisjointSet",
    "FeatureAgglomeration",
    "average",
    "centroid",
    "complete",
    "cophenet",
    "cophenetic_correlation",
    "correspond",
    "cut_dynamic",
    "cut_tree",
    "dendrogram",
    "divisive",
    "fcluster",
    "fclusterdata",
    "from_mlab_linkage",
    "inconsistent",
    "is_isomorphic",
    "is_monotonic",
    "is_valid_im",
    "is_valid_linkage",
    "leaders",
    "leaves_list",
    "linkage",
    "linkage_vector",
    "maxRstat",
    "maxdists",
    "maxinconsts",
    "median",
    "num_obs_linkage",
    "optimal_leaf_ordering",
    "set_link_color_palette",
    "single",
    "suggest_cut",
    "to_mlab_linkage",
    "to_newick",
    "to_tree",
    "ward",
    "weighted",
]

_LINKAGE_METHODS = _METHODS  # PyPortfolioOpt checks its argument against this name of SciPy's.
