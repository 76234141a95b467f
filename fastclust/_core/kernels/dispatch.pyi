KNOWN: tuple[str, ...]
SUPPORTED: tuple[str, ...]
INSTRUCTION_SET: str
HAS_BYTE_SCREEN: bool
