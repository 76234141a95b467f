from ..._utils.types import Floats
from ..runtime.parallel import Team
from .tree import Tree

def inconsistency(team: Team, tree: Tree, depth: int) -> Floats: ...
