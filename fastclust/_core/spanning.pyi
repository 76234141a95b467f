from typing_extensions import disjoint_base

from .._typing import Floats
from .forest import Forest
from .kdtree import KdTree
from .neighbours import Neighbours
from .source import Source
from .team import Team

class PassForest(Forest):
    def grow(self, bounds: Source, neighbours: Neighbours, few: int) -> None: ...

@disjoint_base
class TreeForest(Forest):
    def grow(self, tree: KdTree, neighbours: Neighbours) -> None: ...
