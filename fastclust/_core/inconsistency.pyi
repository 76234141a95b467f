from .._typing import Floats
from .team import Team
from .tree import Tree

def inconsistency(team: Team, tree: Tree, depth: int) -> Floats: ...
