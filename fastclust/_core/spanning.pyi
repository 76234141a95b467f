from .._typing import Floats
from .clusters import Clusters
from .kdtree import KdTree
from .source import Source
from .team import Team

class Forest(Clusters):
    def __init__(self, team: Team, source: Source, cores: Floats | None = None) -> None: ...

class PassForest(Forest):
    def grow(self, bounds: Source, length: int) -> None: ...

class TreeForest(Forest):
    def grow(self, tree: KdTree, length: int) -> None: ...
