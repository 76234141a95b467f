from typing_extensions import disjoint_base

from ..._utils.types import Floats
from ..distance.source import Source
from ..neighbors.kdtree import KdTree
from .dbscan import Dbscan

@disjoint_base
class KdTreeDbscan(Dbscan):
    def __init__(
        self,
        tree: KdTree,
        source: Source,
        radius: float,
        min_samples: float,
        weights: Floats | None,
    ) -> None: ...
