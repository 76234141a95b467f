from typing_extensions import disjoint_base

from .._typing import Floats
from .regions import Regions
from .source import Source
from .team import Team

@disjoint_base
class PassRegions(Regions):
    def __init__(
        self,
        team: Team,
        source: Source,
        bounds: Source,
        radius: float,
        enough: float,
        weights: Floats | None,
        exact: bool,
    ) -> None: ...

@disjoint_base
class OnePassRegions(PassRegions): ...
