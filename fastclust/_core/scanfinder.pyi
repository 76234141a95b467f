from typing_extensions import disjoint_base

from .centroids import Centroids
from .merging import Finder
from .neighbours import Neighbours
from .source import Source

@disjoint_base
class ScanFinder(Finder):
    def __init__(self, clusters: Centroids, bounds: Source, neighbours: Neighbours) -> None: ...
