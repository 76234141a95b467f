from typing_extensions import disjoint_base

from ..._utils.types import Floats, Indices
from ..distance.source import Source
from ..runtime.parallel import Team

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
    def merges(self) -> tuple[Indices, Floats]: ...
