from .._typing import Floats
from .source import Source
from .team import Team

def link_on_matrix(team: Team, source: Source, method: str, weights: Floats | None) -> Floats: ...
