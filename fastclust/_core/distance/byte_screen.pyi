from typing_extensions import disjoint_base

from ..._utils.types import Floats
from .source import Source

LEADING_AXES: int
MOST_BYTES: int

@disjoint_base
class ByteScreen(Source):
    def __init__(
        self, exact: Source, centre: Floats, axes: Floats, unit: float, looseness: float
    ) -> None: ...
    def on(self, exact: Source) -> ByteScreen: ...
