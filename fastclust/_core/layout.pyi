from typing_extensions import disjoint_base

from .clusters import Clusters
from .source import Source

@disjoint_base
class Layout:
    def __init__(self, clusters: Clusters, source: Source) -> None: ...
