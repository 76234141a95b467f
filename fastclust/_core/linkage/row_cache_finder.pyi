from typing_extensions import disjoint_base

from ..clusters.clusters import Clusters
from .matrix_finder import MatrixFinder

LEAST_ROWS: int

@disjoint_base
class RowCacheFinder(MatrixFinder):
    def __init__(self, clusters: Clusters, capacity: int) -> None: ...
