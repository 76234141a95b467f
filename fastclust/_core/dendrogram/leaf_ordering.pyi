from ..._utils.types import Array
from ..distance.source import Source
from ..runtime.parallel import Team
from .tree import Tree

def optimal_swaps(team: Team, tree: Tree, source: Source) -> Array: ...
