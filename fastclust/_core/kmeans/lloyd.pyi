from typing import Protocol, type_check_only

from typing_extensions import disjoint_base

from ..._utils.types import Array, Floats, Indices
from ..distance.source import Packing
from ..runtime.parallel import Team
from .means import Means

@disjoint_base
class Lloyd(Means):
    def __init__(
        self,
        team: Team,
        points: Array,
        weights: Floats | None,
        labels: Array,
        centres: Floats,
        order: Indices,
        squares: Floats | None,
        radius: float,
    ) -> None: ...
    def use_screen(self, points: Packing) -> None: ...
    def run(self, max_iter: int, tolerance: float) -> int: ...

@type_check_only
class Steps(Protocol):
    mean_variance: float
    def assign(self) -> bool: ...
    def update(self) -> float: ...

def iterate(steps: Lloyd | Steps, max_iter: int, tolerance: float) -> int: ...
