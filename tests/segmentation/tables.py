"""A generated table whose segments are known."""

import numpy as np
import pandas as pd

TRUTH = np.repeat([1, 0, 2], [30, 40, 20])  # numbered by size


def customers(seed=0):
    rng = np.random.default_rng(seed)
    centres = np.array([[1500, 10, 30], [5000, 12, 60], [3000, 40, 45]])[TRUTH]
    spend, visits, age = (centres + rng.uniform(-1, 1, centres.shape) * [200, 2, 2]).T
    return pd.DataFrame(
        {
            "customer_id": [f"{i:05}" for i in range(len(TRUTH))],
            "town": rng.choice(["Zürich", "Lyon", "Porto"], len(TRUTH)),
            "spend": spend.round(2),
            "visits": visits.round().astype(int),
            "age": age.round(1),
        }
    )
