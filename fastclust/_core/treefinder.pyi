from typing_extensions import disjoint_base

from .centroids import Centroids
from .clusters import Clusters
from .kdtree import KdTree
from .merging import Finder

@disjoint_base
class TreeFinder(Finder):
    shuns_ties: bool
    @property
    def tied(self) -> bool: ...
    def __init__(
        self,
        clusters: Clusters,
        centroids: Centroids,
        tree: KdTree,
        goal: int = 1,
        budget: float = ...,
    ) -> None: ...
