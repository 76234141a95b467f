"""The clusters of an agglomeration, and how the distance between two is measured."""
