"""What can be computed from a finished linkage matrix."""
