from typing_extensions import disjoint_base

from ..._utils.types import Array, Floats, Indices
from ..distance.source import Source
from ..runtime.parallel import Team

@disjoint_base
class Dbscan:
    def __init__(
        self,
        team: Team,
        source: Source,
        radius: float,
        min_samples: float,
        weights: Floats | None,
        exact: bool,
    ) -> None: ...
    def run(self) -> tuple[Indices, Array]: ...
