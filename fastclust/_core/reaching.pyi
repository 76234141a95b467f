from .clusters import Clusters
from .source import Source
from .team import Team

def span_on_matrix(team: Team, source: Source, rank: int, factor: float) -> Clusters: ...
