import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import fastclust

from ..datasets import noise
from ..marks import linux_only
from .calls import MODELS, X
from .server import serving

pytestmark = linux_only


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(MODELS[-1], tmp_path_factory.mktemp("service")) as server:
        yield server


def test_concurrent_requests_get_the_librarys_answers(server):
    body = {"points": X.tolist(), "n_clusters": 7, "seconds": 30}
    clustered = fastclust.AgglomerativeClustering(7).fit_predict(X)
    with ThreadPoolExecutor(8) as clients:
        answers = list(clients.map(server.post, ["/cluster", "/predict"] * 12, [body] * 24))
    assert answers == [(200, clustered.tolist()), (200, MODELS[-1].predict(X).tolist())] * 12


def test_the_deadline_stops_the_work(server):
    def processor_seconds():
        return sum(sum(worker.cpu_times()[:2]) for worker in server.master.children())

    def is_idle():
        before = processor_seconds()
        time.sleep(0.3)
        return processor_seconds() - before < 0.05

    job = {"points": noise(100_000, 12).round(2).tolist(), "n_clusters": 2, "linkage": "average"}
    status, answer = server.post("/cluster", job | {"seconds": 0.2})
    assert (status, answer["detail"][:11]) == (504, "out of time")
    at_the_reply = processor_seconds()
    assert any(is_idle() for _ in range(200))
    assert processor_seconds() - at_the_reply < 1  # The whole job would take several times this.
    assert server.post("/predict", {"points": [[0, 0, 0]], "seconds": 30})[0] == 200


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("/predict", {"points": [[1, 2]]}, "X has 2 features"),
        ("/predict", {"points": [[1, 2, 3], [1]]}, "rows of equal length"),
        ("/cluster", {"points": [[1], [2]], "n_clusters": 3}, "fewer than n_clusters=3"),
        ("/cluster", {"points": [[1], [2]], "n_clusters": 1, "linkage": "x"}, "linkage must be"),
    ],
)
def test_bad_requests(server, path, body, message):
    status, answer = server.post(path, body)
    assert status == 422
    assert message in answer["detail"]


def body_with(field, text):
    """A request in which one field holds this JSON text, and the others are valid."""
    fields = {"points": "[[0, 0, 0], [1, 1, 1]]", "seconds": "30", "n_clusters": "2"}
    fields[field] = f"[[0, 0, 0], [1, 1, {text}]]" if field == "coordinate" else text
    fields["points"] = fields.pop("coordinate", fields["points"])
    return "{" + ", ".join(f'"{name}": {value}' for name, value in fields.items()) + "}"


@pytest.mark.parametrize("field", ["points", "coordinate", "seconds", "n_clusters", "linkage"])
def test_malformed_values_in_any_field(server, field):
    texts = ["NaN", "Infinity", "-Infinity", "1e999", '"nan"', "[NaN]", '{"a": NaN}', "null"]
    texts += ["9" * 400, "-" + "9" * 400, "9" * 5000, r'"\ud800"', "[" * 5000 + "]" * 5000]
    for path in ["/cluster"] if field in ("n_clusters", "linkage") else ["/cluster", "/predict"]:
        assert server.post(path, body_with("coordinate", "2"))[0] == 200
        for text in texts:
            assert server.post(path, body_with(field, text))[0] == 422, text[:20]


@pytest.mark.parametrize("body", ["", "{", "NaN", '{"seconds": NaN}', '"\xff"'])
def test_malformed_bodies(server, body):
    assert server.post("/cluster", body)[0] == 422


@pytest.mark.parametrize(
    ("field", "text", "place"),
    [("coordinate", "NaN", ["points", 1, 2]), ("n_clusters", str(2**63), ["n_clusters"])],
)
def test_the_reply_names_the_field(server, field, text, place):
    _, answer = server.post("/cluster", body_with(field, text))
    assert [error["loc"] for error in answer["detail"]] == [["body", *place]]
