from ..._utils.types import Array
from ..runtime.parallel import Team

def convert(team: Team, condensed: Array, square: Array, to_square: bool) -> None: ...
