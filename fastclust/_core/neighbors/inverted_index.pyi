from typing import final

from ..._utils.types import Floats, Indices
from ..distance.source import Source
from ..runtime.parallel import Team

@final
class InvertedIndex:
    def __init__(self, team: Team, source: Source) -> None: ...
    @property
    def source(self) -> Source: ...
    def search_cost(self, rows: Indices, limits: Floats) -> float: ...
