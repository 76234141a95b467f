from ..clusters.clusters import Clusters
from ..distance.source import Source
from ..runtime.parallel import Team

def prim_on_matrix(team: Team, source: Source, rank: int, factor: float) -> Clusters: ...
