from fastclust._core.tree import Tree
from fastclust._typing import Array, Floats, Indices

def outline(tree: Tree, drawn: Array) -> tuple[Indices, Indices, Floats]: ...
