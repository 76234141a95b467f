from .._typing import Floats, Indices
from .team import Team

def linkage_matrix(team: Team, ends: Indices, heights: Floats, by_height: bool) -> Floats: ...
