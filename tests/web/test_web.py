import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi import Response
from support import DEV, forms_of, run, serving

from morph_allen.corpus import limits
from morph_allen.web import app
from morph_allen.web.answers import analysed_together
from morph_allen.web.waiting import MOST_WAITING, Queue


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
    monkeypatch.setattr(app, "analysed_together", lambda _, bodies: release.wait(60) and [Response() for _ in bodies])

    async def flood():
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app.create_app(analyzer)), base_url="http://localhost"
        ) as client:
            requests = [
                asyncio.create_task(client.post("analyze", json={"tokens": ["a"]})) for _ in range(MOST_WAITING + 1)
            ]
            await asyncio.wait(requests, return_when=asyncio.FIRST_COMPLETED)
            release.set()
            return sorted(response.status_code for response in await asyncio.gather(*requests))

    assert asyncio.run(flood()) == [200] * MOST_WAITING + [503]


def test_requests_that_are_taken_together_are_answered_as_if_alone(analyzer):
    asked = [
        {"sentence": "Ben geldim", "id": 1},
        {"tokens": [1]},
        {"sentence": "gitti. O kitabı okudu.", "top": 2},
        {"sentence": "a," * 2000, "top": 20},
        {"sentence": " "},
        {"tokens": ["kitabı"]},
    ]
    bodies = [json.dumps(own).encode() for own in asked]

    def outcome(response):
        words = json.loads(response.body)["words"] if response.status_code == 200 else []
        return response.status_code, [(word["form"], word["lemma"], word["features"]) for word in words]

    together = list(map(outcome, analysed_together(analyzer, bodies)))
    assert together == [outcome(*analysed_together(analyzer, [body])) for body in bodies]
    assert [status for status, _ in together] == [200, 422, 200, 413, 200, 200]


def test_small_requests_that_wait_are_taken_together():
    has_started, release, turns = threading.Event(), threading.Event(), []

    def work(bodies):
        has_started.set()
        release.wait(60)
        turns.append(len(bodies))
        return list(map(Response, bodies))

    async def ask(bodies):
        queue = Queue()
        tasks = [asyncio.create_task(queue.serve(bodies[0], work))]
        await asyncio.to_thread(has_started.wait, 60)
        tasks += [asyncio.create_task(queue.serve(body, work)) for body in bodies[1:]]
        await asyncio.sleep(0)
        release.set()
        return [response.body for response in await asyncio.gather(*tasks)]

    bodies = [b"a", b"b", b"c", b"d" * 100_000, b"e"]
    assert asyncio.run(ask(bodies)) == bodies and turns == [1, 2, 1, 1]
