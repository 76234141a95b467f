from .._typing import Floats
from .clusters import Clusters
from .kdtree import KdTree
from .source import Source
from .team import Team

class Neighbours:
    def __init__(self, team: Team, count: int, length: int) -> None: ...
    @property
    def exact(self) -> bool: ...
    def ranked(self, rank: int, source: Source) -> Floats: ...

class PassNeighbours(Neighbours):
    def __init__(self, clusters: Clusters, source: Source, length: int) -> None: ...

class TreeNeighbours(Neighbours):
    def __init__(self, tree: KdTree, length: int) -> None: ...
