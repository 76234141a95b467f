from typing_extensions import disjoint_base

from .forest import Forest
from .kdtree import KdTree
from .neighbours import Neighbours
from .source import Source

class PassForest(Forest):
    def grow(self, bounds: Source, neighbours: Neighbours, few: int) -> None: ...

@disjoint_base
class TreeForest(Forest):
    def grow(self, tree: KdTree, neighbours: Neighbours) -> None: ...
