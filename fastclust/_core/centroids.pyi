from .._typing import Floats
from .clusters import Clusters
from .points import Euclidean
from .team import Team

class Centroids(Clusters):
    def __init__(
        self, team: Team, points: Euclidean, rule: str, weights: Floats | None, spread: bool = False
    ) -> None: ...
