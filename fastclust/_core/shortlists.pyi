from typing_extensions import disjoint_base

from .clusters import Clusters
from .merging import Finder
from .neighbours import Neighbours

@disjoint_base
class Shortlists(Finder):
    def __init__(self, clusters: Clusters, neighbours: Neighbours) -> None: ...
