from typing_extensions import disjoint_base

from ..._utils.types import Floats
from ..distance.source import Source
from ..runtime.parallel import Team
from .clusters import Clusters

@disjoint_base
class Centroids(Clusters):
    def __init__(
        self, team: Team, source: Source, rule: str, weights: Floats | None, spread: bool = False
    ) -> None: ...
