from fastclust._core.source import Source
from fastclust._core.team import Team
from fastclust._core.tree import Tree
from fastclust._typing import Array

def optimal_swaps(team: Team, tree: Tree, source: Source) -> Array: ...
