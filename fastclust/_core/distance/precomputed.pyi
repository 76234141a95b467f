from typing_extensions import disjoint_base

from ..._utils.types import Array
from .source import Source

@disjoint_base
class Precomputed(Source):
    def __init__(
        self,
        array: Array,
        count: int,
        largest: float,
        scale: float = 1,
        has_infinity: bool = False,
    ) -> None: ...
