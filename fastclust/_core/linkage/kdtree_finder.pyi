from typing_extensions import disjoint_base

from ..clusters.centroids import Centroids
from ..clusters.clusters import Clusters
from ..neighbors.kdtree import KdTree
from .finder import Finder

@disjoint_base
class KdTreeFinder(Finder):
    def __init__(
        self,
        clusters: Clusters,
        centroids: Centroids,
        tree: KdTree,
        goal: int = 1,
        budget: float = ...,
    ) -> None: ...
