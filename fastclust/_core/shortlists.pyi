from .clusters import Clusters
from .merging import Finder
from .neighbours import Neighbours

class Shortlists(Finder):
    def __init__(self, clusters: Clusters, neighbours: Neighbours) -> None: ...
