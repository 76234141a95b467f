from typing_extensions import disjoint_base

from .._typing import Floats
from .kdtree import KdTree
from .regions import Regions

@disjoint_base
class TreeRegions(Regions):
    def __init__(
        self, tree: KdTree, radius: float, enough: float, weights: Floats | None
    ) -> None: ...
