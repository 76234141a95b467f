from typing_extensions import disjoint_base

from ..._utils.types import Array, Floats
from ..runtime.parallel import Team

@disjoint_base
class Means:
    def __init__(
        self, team: Team, points: Array, weights: Floats | None, labels: Array, centres: Floats
    ) -> None: ...
    def offsets(self) -> Floats: ...
    def squares(self, offsets: Floats | None = None) -> Floats: ...
