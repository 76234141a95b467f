"""Hierarchical clustering: the orders of merging, and the finders that they ask."""
