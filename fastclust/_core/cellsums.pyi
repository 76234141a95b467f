from typing_extensions import disjoint_base

from .._typing import Floats, Indices
from .source import Source
from .team import Team

@disjoint_base
class CellSums:
    def __init__(
        self, team: Team, source: Source, order: Indices, cells: Indices, cell_count: int
    ) -> None: ...
    def compute(self, start: int, stop: int) -> Floats: ...
