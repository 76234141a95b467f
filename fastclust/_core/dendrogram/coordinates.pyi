from ..._utils.types import Array, Floats, Indices
from .tree import Tree

def outline(tree: Tree, drawn: Array) -> tuple[Indices, Indices, Floats]: ...
