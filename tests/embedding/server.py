"""The example service on a loopback port, under pre-forked workers."""

import http.client
import json
import os
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from typing import NamedTuple

import psutil

import fastclust

from .calls import ROOT


class Server(NamedTuple):
    port: int
    master: psutil.Process

    def post(self, path, body):
        """The status and the decoded answer. `body` may be encoded already."""
        encoded = body if isinstance(body, str) else json.dumps(body)
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("POST", path, encoded, {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.status, json.load(response)


@contextmanager
def serving(model, folder):
    fastclust.save(model, folder / "model.npz")
    with socket.create_server(("127.0.0.1", 0)) as listener:  # requests queue until workers start
        port, descriptor = listener.getsockname()[1], listener.fileno()
        command = [sys.executable, "-m", "gunicorn", "examples.service:app", "--preload"]
        command += ["--workers=2", "--worker-class=uvicorn.workers.UvicornWorker"]
        command += [f"--bind=fd://{descriptor}", "--log-level=warning"]
        environment = os.environ | {"MODEL": str(folder / "model.npz"), "HOME": str(folder)}
        master = subprocess.Popen(command, cwd=ROOT, env=environment, pass_fds=[descriptor])
    with master:
        try:
            yield Server(port, psutil.Process(master.pid))
        finally:
            master.terminate()
