from .._typing import Indices
from .points import Euclidean
from .team import Team

WIDTH_LIMIT: int

class KdTree:
    def __init__(self, team: Team, points: Euclidean) -> None: ...
    def renumber(self) -> Indices: ...
    def points_visited(self) -> float: ...
