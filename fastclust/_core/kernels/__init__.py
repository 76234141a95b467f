"""The inner loops, which are compiled once for each instruction set."""
