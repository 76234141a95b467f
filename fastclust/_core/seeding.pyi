from .._typing import Array, Floats
from .team import Team

def seed(
    team: Team, points: Array, weights: Floats | None, chances: Floats
) -> tuple[Array, Array, Floats]: ...
