"""DBSCAN, and the stages of HDBSCAN that follow its spanning tree."""
