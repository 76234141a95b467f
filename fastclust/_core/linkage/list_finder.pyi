from typing_extensions import disjoint_base

from ..clusters.clusters import Clusters
from ..neighbors.knn_graph import KnnGraph
from .finder import Finder

@disjoint_base
class ListFinder(Finder):
    def __init__(self, clusters: Clusters, neighbours: KnnGraph) -> None: ...
