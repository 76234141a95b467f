from typing_extensions import disjoint_base

from ..._utils.types import Floats
from ..distance.source import Source
from ..runtime.parallel import Team
from .dbscan import Dbscan

@disjoint_base
class TileDbscan(Dbscan):
    def __init__(
        self,
        team: Team,
        source: Source,
        bounds: Source,
        radius: float,
        min_samples: float,
        weights: Floats | None,
        exact: bool,
    ) -> None: ...

@disjoint_base
class OnePassDbscan(TileDbscan): ...
