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
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, FiniteFloat

import fastclust

MAX_POINTS = 200_000  # These two limit the memory and the time that one request can take.
MAX_SECONDS = 30
MAX_ERRORS = 10  # A reply lists only this many, because every number in a request may be wrong.

app = FastAPI()
model = fastclust.load(os.environ["MODEL"])  # before the fork, so the workers share its memory


class Points(BaseModel):
    points: Annotated[list[list[FiniteFloat]], Field(min_length=1, max_length=MAX_POINTS)]
    seconds: Annotated[FiniteFloat, Field(gt=0, le=MAX_SECONDS)] = 2


class Job(Points):
    n_clusters: Annotated[int, Field(ge=1, le=MAX_POINTS)]
    linkage: str = "ward"


@app.exception_handler(RequestValidationError)
async def invalid_fields(request: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own reply repeats the input, and so fails on NaN, which JSON cannot hold."""
    errors = error.errors()[:MAX_ERRORS]
    detail = [{key: each[key] for key in ("type", "loc", "msg")} for each in errors]
    return JSONResponse({"detail": detail}, 422)


@app.exception_handler(400)
async def unreadable_body(request: Request, error: Exception) -> JSONResponse:
    """Python's JSON parser refuses some bodies, such as an integer of thousands of digits."""
    return JSONResponse({"detail": "the body cannot be read as JSON"}, 422)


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
