from typing import Protocol, type_check_only

from typing_extensions import disjoint_base

from ..._utils.types import Array, Floats, Indices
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
        radius: float,
        order: Indices | None = None,
    ) -> None: ...
    def run(self, max_iter: int, tolerance: float) -> int: ...

@type_check_only
class Steps(Protocol):
    mean_variance: float
    def assign(self) -> bool: ...
    def update(self) -> float: ...

def iterate(steps: Lloyd | Steps, max_iter: int, tolerance: float) -> int: ...
