"""A fitted model of each class, on generated data."""

from fastclust import DBSCAN, HDBSCAN, AgglomerativeClustering, KMeans, segment

from ..segmentation.tables import customers, purchases


def numbers(seed=0):
    return customers(seed).iloc[:, 2:] / [200, 2, 2]


MODELS = {
    "segmentation": lambda: segment(customers()),
    "transactions": lambda: segment(purchases(), by="customer_id", describe=["online"]),
    "kmeans": lambda: KMeans(3, random_state=0).fit(numbers()),
    "agglomerative": lambda: AgglomerativeClustering(3).fit(numbers()),
    "dbscan": lambda: DBSCAN(2, metric="minkowski", p=3).fit(numbers()),
    "hdbscan": lambda: HDBSCAN(15, store_centers="both").fit(numbers()),
}


def new_rows(name):
    """Row for row, these belong where the fitted rows do."""
    return customers(1) if name == "segmentation" else numbers(1)
