from typing_extensions import disjoint_base

from ..clusters.cluster_blocks import ClusterBlocks
from ..distance.euclidean import Euclidean

@disjoint_base
class Balls:
    def __init__(self, blocks: ClusterBlocks, points: Euclidean) -> None: ...
