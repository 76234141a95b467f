from typing_extensions import disjoint_base

from .._typing import Floats
from .clusters import Clusters
from .kdtree import KdTree
from .source import Source
from .team import Team

@disjoint_base
class Neighbours:
    def __init__(self, team: Team, count: int, length: int) -> None: ...
    @property
    def exact(self) -> bool: ...
    def ranked(self, rank: int, source: Source) -> Floats: ...

@disjoint_base
class PassNeighbours(Neighbours):
    def __init__(self, clusters: Clusters, source: Source, length: int) -> None: ...

@disjoint_base
class TreeNeighbours(Neighbours):
    def __init__(self, tree: KdTree, length: int) -> None: ...
