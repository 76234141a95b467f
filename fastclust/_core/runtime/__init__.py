"""Memory, threads and vector types. Nothing here knows about clustering."""
