from typing_extensions import disjoint_base

from ..._utils.types import Floats
from ..clusters.clusters import Clusters
from ..distance.source import Source
from ..runtime.parallel import Team

@disjoint_base
class Boruvka(Clusters):
    def __init__(self, team: Team, source: Source, cores: Floats | None = None) -> None: ...
    def measure_again(self) -> None: ...
