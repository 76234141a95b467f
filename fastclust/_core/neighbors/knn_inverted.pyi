from typing_extensions import disjoint_base

from ..clusters.clusters import Clusters
from .inverted_index import InvertedIndex
from .knn_graph import KnnGraph

@disjoint_base
class InvertedKnnGraph(KnnGraph):
    def __init__(self, clusters: Clusters, inverted: InvertedIndex, length: int) -> None: ...
