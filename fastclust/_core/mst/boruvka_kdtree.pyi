from typing_extensions import disjoint_base

from ..neighbors.kdtree import KdTree
from ..neighbors.knn_graph import KnnGraph
from .boruvka import Boruvka

@disjoint_base
class KdTreeBoruvka(Boruvka):
    def grow(self, tree: KdTree, neighbours: KnnGraph) -> None: ...
