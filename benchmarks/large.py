"""Reads the large real sets that make_data.py builds."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer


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
