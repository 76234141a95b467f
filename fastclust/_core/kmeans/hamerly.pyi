from typing import final

from ..._utils.types import Array, Floats, Indices
from ..runtime.parallel import Team
from .lloyd import Lloyd

@final
class Hamerly(Lloyd):
    def __init__(
        self,
        team: Team,
        points: Array,
        weights: Floats | None,
        labels: Array,
        centres: Floats,
        radius: float,
        order: Indices,
        squares: Floats | None,
    ) -> None: ...
