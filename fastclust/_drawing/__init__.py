"""The matplotlib code that `dendrogram` and `fastclust.plot` share."""
