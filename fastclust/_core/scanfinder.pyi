from .centroids import Centroids
from .merging import Finder
from .neighbours import Neighbours
from .source import Source

class ScanFinder(Finder):
    def __init__(self, clusters: Centroids, bounds: Source, neighbours: Neighbours) -> None: ...
