from typing_extensions import disjoint_base

from ..._utils.types import Floats, Indices
from ..runtime.parallel import Team
from .source import Source

@disjoint_base
class SilhouetteSums:
    def __init__(
        self, team: Team, source: Source, order: Indices, cells: Indices, cell_count: int
    ) -> None: ...
    def compute(self, start: int, stop: int) -> Floats: ...
