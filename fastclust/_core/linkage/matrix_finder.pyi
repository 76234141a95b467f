from typing_extensions import disjoint_base

from .finder import Finder

@disjoint_base
class MatrixFinder(Finder): ...

def row_length(count: int) -> int: ...
