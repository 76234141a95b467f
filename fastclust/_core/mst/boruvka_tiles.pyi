from ..distance.source import Source
from ..neighbors.knn_graph import KnnGraph
from .boruvka import Boruvka

class TileBoruvka(Boruvka):
    def grow(self, bounds: Source, neighbours: KnnGraph, few: int) -> None: ...
