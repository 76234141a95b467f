from typing_extensions import disjoint_base

from .._typing import Floats
from .clusters import Clusters
from .source import Source
from .team import Team

@disjoint_base
class Forest(Clusters):
    def __init__(self, team: Team, source: Source, cores: Floats | None = None) -> None: ...
    def measure_again(self) -> None: ...
