from ..._utils.types import Floats, Indices
from ..runtime.parallel import Team

def linkage_matrix(team: Team, ends: Indices, heights: Floats, by_height: bool) -> Floats: ...
