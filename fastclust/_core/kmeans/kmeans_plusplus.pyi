from ..._utils.types import Array, Floats
from ..runtime.parallel import Team

def seed(
    team: Team, points: Array, weights: Floats | None, chances: Floats
) -> tuple[Array, Array, Floats]: ...
