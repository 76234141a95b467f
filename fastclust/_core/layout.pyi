from .clusters import Clusters
from .source import Source

class Layout:
    def __init__(self, clusters: Clusters, source: Source) -> None: ...
