from typing_extensions import disjoint_base

from ..._utils.types import Floats
from ..clusters.clusters import Clusters
from ..distance.source import Source
from ..runtime.parallel import Team
from .kdtree import KdTree

@disjoint_base
class KnnGraph:
    def __init__(self, team: Team, count: int, length: int) -> None: ...
    @property
    def exact(self) -> bool: ...
    def ranked(self, rank: int, source: Source | None) -> Floats: ...
    def renewed(self, forest: Clusters) -> KnnGraph | None: ...

@disjoint_base
class TileKnnGraph(KnnGraph):
    def __init__(self, clusters: Clusters, source: Source, length: int) -> None: ...

@disjoint_base
class TreeKnnGraph(KnnGraph):
    def __init__(self, tree: KdTree, length: int) -> None: ...
