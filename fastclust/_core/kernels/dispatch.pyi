KNOWN: tuple[str, ...]
SUPPORTED: tuple[str, ...]
INSTRUCTION_SET: str
