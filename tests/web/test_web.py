import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from support import DEV, forms_of, run, serving

from morph_allen.corpus import limits
from morph_allen.web import app


@pytest.fixture(scope="module")
def client(model):
    with serving(model) as (url, _), httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client


def test_many_clients_get_what_annotate_gives(model, client):
    expected = [json.loads(line)["words"] for line in run("annotate", model, DEV, "--output=jsonl").stdout.splitlines()]
    with ThreadPoolExecutor(32) as pool:
        found = pool.map(lambda forms: client.post("analyze", json={"tokens": forms}).json()["words"], forms_of(DEV))
    assert list(found) == [
        [w | {"confidence": pytest.approx(w["confidence"], abs=2e-4)} for w in words] for words in expected
    ]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "not JSON"),
        (b"[" * 100_000, 400, "not JSON"),
        (b'{"text": "a"}', 422, "either"),
        (b'{"tokens": [1]}', 422, "must be a string"),
        (b'{"sentence": "\\ud800"}', 422, "valid Unicode"),
        (b'{"sentence": "a", "top": 0}', 422, "from 1 to"),
        (b" " * (limits.REQUEST_BYTES + 1), 413, "larger than the limit"),
    ],
    ids=range(7),
)
def test_a_bad_request_gets_its_cause(client, body, status, cause):
    response = client.post("analyze", content=body)
    assert response.status_code == status and cause in response.json()["detail"]


def test_another_sites_name_is_refused(client):
    assert client.get("/", headers={"Host": "elsewhere.invalid"}).status_code == 400


def test_overload_is_turned_away(analyzer, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(app, "_analysed", lambda *_: release.wait(60) and {})

    async def flood():
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app.create_app(analyzer)), base_url="http://localhost"
        ) as client:
            requests = [
                asyncio.create_task(client.post("analyze", json={"tokens": ["a"]})) for _ in range(app.MOST_WAITING + 1)
            ]
            await asyncio.wait(requests, return_when=asyncio.FIRST_COMPLETED)
            release.set()
            return sorted(response.status_code for response in await asyncio.gather(*requests))

    assert asyncio.run(flood()) == [200] * app.MOST_WAITING + [503]
