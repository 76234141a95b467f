from typing_extensions import disjoint_base

from ..._utils.types import Indices
from ..distance.source import Source
from ..runtime.parallel import Team

WIDTH_LIMIT: int

@disjoint_base
class KdTree:
    def __init__(self, team: Team, source: Source) -> None: ...
    @property
    def count(self) -> int: ...
    def renumber(self) -> tuple[Source, Indices]: ...
    def reads_under(self, points: float, radius: float = ..., enough: int = 0) -> bool: ...
