from ..._utils.types import Array
from ..runtime.parallel import Team

SAFE_RANGE: tuple[float, float]

def extent(
    team: Team, array: Array, skips_infinity: bool = False
) -> tuple[float, float, float, bool]: ...
def find_asymmetry(
    team: Team, matrix: Array, relative: float, absolute: float
) -> tuple[int, int] | None: ...
