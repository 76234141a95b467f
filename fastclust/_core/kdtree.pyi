from typing_extensions import disjoint_base

from .._typing import Indices
from .points import Euclidean
from .team import Team

WIDTH_LIMIT: int

@disjoint_base
class KdTree:
    def __init__(self, team: Team, points: Euclidean, count: int = -1) -> None: ...
    @property
    def count(self) -> int: ...
    def renumber(self) -> Indices: ...
    def reads_under(self, points: float) -> bool: ...
