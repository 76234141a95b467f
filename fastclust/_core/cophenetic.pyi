from fastclust._core.source import Source
from fastclust._core.team import Team
from fastclust._core.tree import Tree
from fastclust._typing import Floats

def write_cophenetic(team: Team, tree: Tree, out: Floats) -> None: ...
def correlation(team: Team, tree: Tree, heights: Floats, source: Source, scale: float) -> float: ...
