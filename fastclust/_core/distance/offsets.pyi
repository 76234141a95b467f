from typing import final

@final
class Offsets:
    def __init__(self, count: int, width: int) -> None: ...
