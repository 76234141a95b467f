from typing import final

from ..._utils.types import Array, Floats
from ..distance.source import Packing, Source
from ..runtime.parallel import Team
from .lloyd import Lloyd

@final
class Screened(Lloyd):
    def __init__(
        self,
        team: Team,
        points: Array,
        weights: Floats | None,
        labels: Array,
        centres: Floats,
        radius: float,
        packing: Packing,
    ) -> None: ...

def pack_points(team: Team, screen: Source) -> Packing: ...
