from .._typing import Array
from .source import Source
from .team import Team
from .tree import Tree

def optimal_swaps(team: Team, tree: Tree, source: Source) -> Array: ...
