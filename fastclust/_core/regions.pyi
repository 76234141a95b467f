from typing_extensions import disjoint_base

from .._typing import Array, Floats, Indices
from .source import Source
from .team import Team

@disjoint_base
class Regions:
    def __init__(
        self,
        team: Team,
        source: Source,
        radius: float,
        enough: float,
        weights: Floats | None,
        exact: bool,
    ) -> None: ...
    def run(self) -> tuple[Indices, Array]: ...
