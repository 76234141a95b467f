from typing_extensions import disjoint_base

from .._typing import Array
from .source import Source

@disjoint_base
class Precomputed(Source):
    def __init__(self, array: Array, count: int, scale: float = 1) -> None: ...
    @property
    def array(self) -> Array: ...
    def square(self) -> None: ...
