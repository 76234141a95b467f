from ..._utils.types import Floats
from ..distance.source import Source
from ..runtime.parallel import Team
from .tree import Tree

def write_cophenetic(team: Team, tree: Tree, out: Floats) -> None: ...
def correlation(
    team: Team, tree: Tree, heights: Floats, source: Source, scale: float, band_height: int
) -> float: ...
