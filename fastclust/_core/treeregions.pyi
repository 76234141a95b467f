from typing_extensions import disjoint_base

from .._typing import Floats
from .kdtree import KdTree
from .regions import Regions
from .source import Source

@disjoint_base
class TreeRegions(Regions):
    def __init__(
        self, tree: KdTree, source: Source, radius: float, enough: float, weights: Floats | None
    ) -> None: ...
