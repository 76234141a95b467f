from .clusters import Clusters
from .proximity import Proximities

LEAST_ROWS: int

class RowCache(Proximities):
    def __init__(self, clusters: Clusters, capacity: int) -> None: ...
