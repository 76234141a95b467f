from .._typing import Floats, Indices
from .kdtree import KdTree
from .source import Source
from .team import Team

def find_nearest(
    team: Team, source: Source, known: int, asked: Indices, rank: int, tree: KdTree | None
) -> tuple[Indices, Floats]: ...
