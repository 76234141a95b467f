from ..._utils.types import Array
from ..runtime.parallel import Team

def z_order(team: Team, points: Array) -> Array: ...
