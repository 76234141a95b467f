"""A service that clusters posted points, and predicts from the saved model that MODEL names.

    MODEL=model.npz gunicorn examples.service:app --preload --workers 2 \\
        --worker-class uvicorn.workers.UvicornWorker --bind 127.0.0.1:8000
"""

import asyncio
import os
import time
from collections.abc import Callable
from typing import Annotated

import numpy as np
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

import fastclust

app = FastAPI()
model = fastclust.load(os.environ["MODEL"])  # before the fork, so the workers share its memory


class Points(BaseModel):
    points: Annotated[list[list[float]], Field(min_length=1, max_length=200_000)]
    seconds: Annotated[float, Field(gt=0, le=30)] = 2


class Job(Points):
    n_clusters: int
    linkage: str = "ward"


@app.post("/cluster")
async def cluster(job: Job) -> JSONResponse:
    estimator = fastclust.AgglomerativeClustering(job.n_clusters, linkage=job.linkage)
    return await labels_in_time(estimator.fit_predict, job)


@app.post("/predict")
async def predict(request: Points) -> JSONResponse:
    return await labels_in_time(model.predict, request)


async def labels_in_time(label: Callable[..., np.ndarray], request: Points) -> JSONResponse:
    """Passing the deadline stops the work itself, and frees its threads and memory."""
    deadline = time.monotonic() + request.seconds

    def check(stage: str, fraction: float) -> None:
        if time.monotonic() > deadline:
            raise TimeoutError(f"out of time, {fraction:.0%} of the way through {stage}")

    def work() -> JSONResponse:
        # An error that crossed a future would join a cycle, and keep the points until a collection.
        try:
            with fastclust.config(progress=check, memory_limit=256 << 20):
                return JSONResponse(label(request.points).tolist())
        except TimeoutError as error:
            return JSONResponse({"detail": str(error)}, 504)
        except ValueError as error:
            return JSONResponse({"detail": str(error)}, 422)

    return await asyncio.to_thread(work)
