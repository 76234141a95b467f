from ..._utils.types import Array, Floats
from ..distance.source import Packing
from ..runtime.parallel import Team

def seed(
    team: Team,
    points: Array,
    weights: Floats | None,
    chances: Floats,
    screened: Packing | None = None,
) -> tuple[Array, Array, Floats]: ...
