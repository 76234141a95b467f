from typing_extensions import disjoint_base

from ..._utils.types import Floats
from ..arrays.observations import Observations
from .points import Points

KERNELS: dict[str, tuple[int, int]]

@disjoint_base
class Columnwise(Points):
    def __init__(
        self,
        rows: Observations,
        columns: Observations,
        kernel: str,
        weights: Floats,
        parameter: float = 0,
    ) -> None: ...
