from typing_extensions import disjoint_base

from ..._utils.types import Floats
from ..arrays.observations import Observations
from .euclidean import Euclidean

@disjoint_base
class Linear(Euclidean):
    def __init__(
        self, rows: Observations, columns: Observations, transform: str, factors: Floats
    ) -> None: ...

class Sphere(Euclidean):
    def __init__(self, rows: Observations, columns: Observations) -> None: ...
