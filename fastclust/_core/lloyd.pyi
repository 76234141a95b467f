from typing_extensions import disjoint_base

from .._typing import Array, Floats, Indices
from .means import Means
from .team import Team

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
    ) -> None: ...
    def run(self, max_iter: int, tolerance: float) -> int: ...
