from typing_extensions import disjoint_base

from .._typing import Floats, Indices
from .kdtree import KdTree
from .source import Source
from .team import Team

@disjoint_base
class Index:
    def __init__(
        self, team: Team, source: Source, bounds: Source, count: int, tree: KdTree | None
    ) -> None: ...
    @property
    def source(self) -> Source: ...
    @property
    def takes_rows(self) -> bool: ...
    def nearest(
        self, team: Team, rank: int, asked: Indices, rows: Floats | None = None
    ) -> tuple[Indices, Floats]: ...
