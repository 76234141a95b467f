from typing_extensions import disjoint_base

from ..._utils.types import Array, Indices
from ..distance.source import Packing, Source
from ..runtime.parallel import Team

def pack_points(team: Team, screen: Source) -> Packing: ...

@disjoint_base
class ScreenedCentres:
    def __init__(
        self, team: Team, points: Packing, centres: Array, groups: Indices, slack: float
    ) -> None: ...
