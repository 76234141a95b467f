from fastclust._core.team import Team
from fastclust._core.tree import Tree
from fastclust._typing import Floats

def inconsistency(team: Team, tree: Tree, depth: int) -> Floats: ...
