"""Reading, checking and rescaling the caller's arrays."""
