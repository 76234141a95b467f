from .._typing import Floats
from .source import Source
from .team import Team
from .tree import Tree

def write_cophenetic(team: Team, tree: Tree, out: Floats) -> None: ...
def correlation(team: Team, tree: Tree, heights: Floats, source: Source, scale: float) -> float: ...
