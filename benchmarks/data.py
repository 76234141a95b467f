"""The benchmarks' data by name, including the large sets that make_data.py builds."""

import os
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from skimage import data as images
from sklearn.feature_extraction.text import TfidfVectorizer

from tests.datasets import blobs, real

REAL = {
    "cities 20k": partial(real, "cities", 20_000),
    "cities 50k": partial(real, "cities", 50_000),
    "all cities": partial(real, "cities"),
    "colours": lambda: images.astronaut().reshape(-1, 3),
    **{name: partial(real, name) for name in ["diamonds", "letter", "magic", "mnist_5k"]},
}


def real_or_blobs(data):
    """A named set, or blobs of a shape; and its name."""
    if isinstance(data, str):
        return REAL[data]() if data in REAL else load(data), data
    return blobs(*data), f"blobs {data[0]:,} × {data[1]}"


def large_file(name):
    if "FASTCLUST_LARGE_DATA" not in os.environ:
        pytest.skip("FASTCLUST_LARGE_DATA does not name a folder from benchmarks/make_data.py")
    return Path(os.environ["FASTCLUST_LARGE_DATA"], name)


def load(name):
    return np.load(large_file(f"{name}.npy"))


@cache
def tf_idf():
    lines = large_file("wordnet.txt").read_text("utf-8").splitlines()
    X = TfidfVectorizer(stop_words="english").fit_transform(lines)
    return X[X.getnnz(axis=1) > 0]
