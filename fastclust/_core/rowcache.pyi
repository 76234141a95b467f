from typing_extensions import disjoint_base

from .clusters import Clusters
from .proximity import Proximities

LEAST_ROWS: int

@disjoint_base
class RowCache(Proximities):
    def __init__(self, clusters: Clusters, capacity: int) -> None: ...
