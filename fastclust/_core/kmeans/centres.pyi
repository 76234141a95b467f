from typing import final

from ..._utils.types import Array
from ..runtime.parallel import Team

@final
class Centres:
    def __init__(self, team: Team, count: int, points: Array) -> None: ...

def assign(
    team: Team, points: Array, centres: Array, labels: Array, squares: Array | None = None
) -> bool: ...
def measure(team: Team, points: Array, centres: Array, out: Array) -> bool: ...
