from typing_extensions import disjoint_base

from .._typing import Floats, Indices
from .source import Source
from .team import Team

GEOMETRIC: tuple[str, ...]
METHODS: tuple[str, ...]
RULES: dict[str, int]

@disjoint_base
class Clusters:
    def __init__(
        self, team: Team, source: Source, rule: str, weights: Floats | None, monotone: bool = True
    ) -> None: ...
    @property
    def source(self) -> Source: ...
    @property
    def count(self) -> int: ...
    @property
    def singles(self) -> bool: ...
    @property
    def ends(self) -> Indices: ...
    @property
    def heights(self) -> Floats: ...
