"""The sweep's inputs: samples of real sets in their own types, and shapes that are hard."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from tests.datasets import path, real

from ..data import REAL, load, tf_idf

ANY_NUMBER = 200_000


class Input(NamedTuple):
    kind: str
    rows: int
    width: int  # For sparse rows, this is the usual number of entries.
    load: Callable

    @lru_cache(maxsize=1)  # noqa: B019 (The inputs live as long as the program.)
    def sample(self, count):
        X = self.load()
        rows = np.random.default_rng(count).permutation(X.shape[0])[:count]
        return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]


def cards():
    """Credit cards' amounts, unscaled and very skewed."""
    return pd.read_csv(path("cc_general.csv"), index_col=0).fillna(0).to_numpy()


def molecules():
    return np.unpackbits(np.load(path("moses_100k.npz"))["bits"], axis=1).view(bool)


def credit():
    return pd.read_csv(path("tables/credit_data.csv"))


def telco():
    return pd.read_csv(path("tables/telco.csv"), na_values=" ").iloc[:, 1:]


def with_gaps(name):
    X = real(name).astype(float)
    return np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X)


def ties(rng):
    """Answers on a scale from 1 to 5."""
    return rng.integers(1, 6, (ANY_NUMBER, 8))


def copies(rng):
    """A few rows are very common, and most are rare."""
    return rng.normal(size=(ANY_NUMBER, 30))[rng.zipf(1.2, ANY_NUMBER) % ANY_NUMBER]


def heavy_tails(rng):
    return rng.standard_t(1.5, (ANY_NUMBER, 20))


def one_hot(rng):
    """Ten columns of categories, with ten unequal levels each."""
    levels = rng.choice(10, (ANY_NUMBER, 10), p=rng.dirichlet(np.ones(10)))
    return np.eye(10, dtype=np.float32)[levels].reshape(ANY_NUMBER, -1)


def low_rank(rng):
    return (rng.normal(size=(ANY_NUMBER, 6)) @ rng.normal(size=(6, 200))).astype(np.float32)


def uniform(rng):
    return rng.uniform(size=(ANY_NUMBER, 50))


def one_column(rng):
    return rng.lognormal(size=(ANY_NUMBER, 1)).round(3)


def generated(make, width):
    return Input("dense", ANY_NUMBER, width, lambda: make(np.random.default_rng(0)))


INPUTS = {
    "cities": Input("dense", 234_908, 2, partial(real, "cities")),
    "colours": Input("dense", 512 * 512, 3, REAL["colours"]),
    "diamonds": Input("dense", 53_940, 7, partial(real, "diamonds")),
    "magic": Input("dense", 19_020, 10, partial(real, "magic")),
    "letter": Input("dense", 20_000, 16, partial(real, "letter")),
    "cards": Input("dense", 8950, 17, cards),
    "wordnet": Input("dense", 117_659, 384, partial(load, "wordnet")),
    "fashion": Input("dense", 70_000, 784, partial(load, "fashion")),
    "mnist": Input("dense", 5000, 784, partial(real, "mnist_5k")),
    "ties": generated(ties, 8),
    "copies": generated(copies, 30),
    "heavy_tails": generated(heavy_tails, 20),
    "one_hot": generated(one_hot, 100),
    "low_rank": generated(low_rank, 200),
    "uniform": generated(uniform, 50),
    "one_column": generated(one_column, 1),
    "tf_idf": Input("sparse", 117_471, 10, tf_idf),
    "sparse_one_hot": Input(
        "sparse", ANY_NUMBER, 10, lambda: sparse.csr_matrix(one_hot(np.random.default_rng(0)))
    ),
    "molecules": Input("bits", 100_000, 2048, molecules),
    "letter_bits": Input("bits", 20_000, 16, lambda: real("letter") > 6),
    "magic_gaps": Input("gaps", 19_020, 10, partial(with_gaps, "magic")),
    "mnist_gaps": Input("gaps", 5000, 784, partial(with_gaps, "mnist_5k")),
    "credit": Input("mixed", 4454, 14, credit),
    "telco": Input("mixed", 7043, 20, telco),
}
