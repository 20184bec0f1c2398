import asyncio
import json
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from playwright.sync_api import sync_playwright
from support import DEV, TRAIN, forms_of, rewritten, run, serving

from morph_allen.corpus import limits
from morph_allen.web import app

MARKUP = "<img/src=x/onerror=alert(1)>"


@pytest.fixture(scope="module")
def client(model):
    with serving(model) as (url, _), httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="module")
def page():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()


def analyse(page, text):
    page.fill("#text", text)
    with page.expect_response("**/explain"):
        page.press("#text", "Enter")
    page.wait_for_selector(f".form >> text={text.split()[0]}")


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


def test_the_demo_spells_features_out_and_keeps_text_as_text(client, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(str(client.base_url))
    analyse(page, f"Çocuklar kitabı okudu {MARKUP * 9}")
    assert {"kitap", "noun", "accusative"} <= set(page.locator(".word").nth(1).inner_text().split())
    assert MARKUP in page.inner_text("main") and page.locator("main img").count() == 0
    analyse(page, "ذهب الولد")
    first, second = (page.locator(".word").nth(n).bounding_box()["x"] for n in range(2))
    assert first > second
    assert all(url.startswith(str(client.base_url)) for url in requested)


def test_the_demo_draws_both_attention_maps_for_multi_team(multi_team, page):
    with serving(multi_team) as (url, _):
        page.goto(url)
        analyse(page, "Çocuklar kitabı okudu")
    maps = page.locator("details").first.locator("table")
    assert [maps.nth(n).locator("tr").first.inner_text().split() for n in range(2)] == [
        ["Çocuklar", "kitabı", "okudu"],
        [*"Çocuklar∎"],
    ]


def test_the_report_breaks_errors_down_and_keeps_text_as_text(model, tmp_path, page):
    def spoil(row):
        if ";ACC;" in row[5]:
            row[2], row[5] = MARKUP, row[5].replace("ACC", "DAT")

    predicted, texts = rewritten(DEV, tmp_path / "out.conllu", spoil), []
    for options in ([], ["--train", TRAIN], ["--model", model]):
        run("score", DEV, predicted, "--report", tmp_path / "report.html", *options)
        page.goto((tmp_path / "report.html").as_uri())
        texts.append(page.locator("table").all_inner_texts())
    assert texts[0] == texts[1] == texts[2]
    _, kinds, bundles, lemmas, features = texts[0]
    assert (
        "unseen" in kinds and re.search(r"ACC\s+DAT\s+\d+", bundles) and MARKUP in lemmas and "accusative" in features
    )
    assert page.locator("img, script, link").count() == 0 < page.locator("svg").count()
