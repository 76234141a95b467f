from typing_extensions import disjoint_base

from ..clusters.clusters import Clusters

@disjoint_base
class Finder:
    def __init__(self, clusters: Clusters) -> None: ...

@disjoint_base
class Searches:
    def __init__(self, finder: Finder) -> None: ...
