from typing_extensions import disjoint_base

from ..._utils.types import Array
from ..runtime.parallel import Team

@disjoint_base
class Centres:
    def __init__(self, team: Team, count: int, width: int, is_float32: bool) -> None: ...

def assign(
    team: Team, points: Array, centres: Array, labels: Array, squares: Array | None = None
) -> bool: ...
def measure(team: Team, points: Array, centres: Array, out: Array) -> bool: ...
