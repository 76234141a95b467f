"""Nearest-neighbour searches, by a kd-tree or by tiles of distances."""
