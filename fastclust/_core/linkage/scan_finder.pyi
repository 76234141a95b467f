from typing_extensions import disjoint_base

from ..clusters.centroids import Centroids
from ..distance.source import Source
from ..neighbors.knn_graph import KnnGraph
from .finder import Finder

@disjoint_base
class ScanFinder(Finder):
    def __init__(self, clusters: Centroids, screen: Source, neighbours: KnnGraph) -> None: ...
