from typing import final

from ..._utils.types import Array, Floats
from ..runtime.parallel import Team
from .lloyd import Lloyd

@final
class Filtering(Lloyd):
    def __init__(
        self,
        team: Team,
        points: Array,
        weights: Floats | None,
        labels: Array,
        centres: Floats,
        radius: float,
        sequence: Array,
    ) -> None: ...
