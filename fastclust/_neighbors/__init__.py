"""Neighbour searches and spanning trees, which linkage and the density estimators share."""
