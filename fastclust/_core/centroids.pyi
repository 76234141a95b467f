from typing_extensions import disjoint_base

from .._typing import Floats
from .clusters import Clusters
from .points import Euclidean
from .team import Team

@disjoint_base
class Centroids(Clusters):
    def __init__(
        self, team: Team, points: Euclidean, rule: str, weights: Floats | None, spread: bool = False
    ) -> None: ...
