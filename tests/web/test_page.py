"""The page and the report, in Chromium, and in Firefox where Playwright's build of it is installed."""

import csv
import io
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support import DEV, STORED, TRAIN, rewritten, run, serving

from morph_allen.corpus import conllu

MARKUP = "<img/src=x/onerror=alert(1)>"
TEXT = "Çocuklar kitabı okudu. Ben sobam geldim."
PHONE = {"width": 360, "height": 700}


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    with sync_playwright() as playwright:
        kind = getattr(playwright, request.param)
        path = (request.param == "chromium" and shutil.which("chromium")) or kind.executable_path
        if not Path(path).exists():
            pytest.skip(f"{request.param} is not installed")
        yield kind.launch(executable_path=path)


@pytest.fixture(scope="module")
def url():
    with serving(STORED) as (address, _):
        yield address


@pytest.fixture
def page(browser, url):
    errors, requested = [], []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requested.append(request.url))
        page.goto(url)
        yield page
    assert errors == [] and all(re.match(r"(blob:)?(http://127.0.0.1:|file:)", own) for own in requested)


def submit(page, text):
    page.fill("#text", text)
    page.click("text=Analyse")


def analyse(page, text):
    submit(page, text)
    expect(page.locator(".form").first).to_have_text(text.split()[0])


def downloaded(page, title):
    with page.expect_download() as download:
        page.click(f"text={title}")
    return Path(download.value.path()).read_bytes().decode("utf-8-sig")


def test_a_text_is_read_by_sentence_in_plain_words(page):
    expect(page.locator("#model")).to_contain_text("tr_toy · Turkish")
    analyse(page, TEXT)
    expect(page.locator(".sentence")).to_have_count(2)
    page.click(".word >> text=kitabı")
    assert {"kitap", "noun", "accusative", "ACC"} <= set(page.inner_text("#editor").split())
    page.click("text=Try an example")
    expect(page.locator(".sentence").first).not_to_contain_text("okudu.")
    expect(page.locator("#text")).not_to_have_value(TEXT)


def test_text_stays_text_and_follows_its_main_script(page):
    analyse(page, f"Ben {MARKUP}")
    assert MARKUP in "".join(page.locator(".form").all_inner_texts()) and page.locator("img").count() == 0
    analyse(page, "Paris ذهب الولد")
    first, second = (page.locator(".word").nth(n).bounding_box()["x"] for n in range(2))
    assert first > second


def test_a_correction_survives_a_reload_and_is_downloaded(page):
    analyse(page, TEXT)
    plain = run("annotate", STORED, "--input=text", stdin=TEXT).stdout
    assert downloaded(page, "Download CoNLL-U") == plain
    for feats, lemma in (("N;3;NOM;PSS1S;SG", "soba"), ("N;3;NOM;SG", "sobam")):
        page.click(".form >> text=sobam")
        page.fill("[name=feats]", ";".join(reversed(feats.split(";"))))
        page.keyboard.press("Enter")
        expect(page.locator("[name=feats]")).to_have_value(feats)
        expect(page.locator("[aria-current] .lemma")).to_have_text(lemma)
    page.reload()
    expect(page.locator("#progress")).to_contain_text("Checked: 1")
    assert downloaded(page, "Download CoNLL-U") == re.sub(
        r"sobam\t.*?\t_\t_\t\S+", "sobam\tsobam\t_\t_\tN;3;NOM;SG", plain
    )
    rows = list(csv.DictReader(io.StringIO(downloaded(page, "Download table"))))
    assert (rows[5]["form"], rows[5]["lemma"], len(rows)) == ("sobam", "sobam", 8)


def test_the_keyboard_steps_through_the_least_sure_words(page, analyzer):
    analyse(page, TEXT)
    words = sorted((word for own in analyzer.analyze_text(TEXT) for word in own), key=lambda word: word.confidence)
    assert page.locator(".doubtful").first.locator(".part").inner_text().startswith("?")
    page.click("text=Next least sure")
    expect(page.locator("[aria-current] .form")).to_have_text(words[0].form)
    lemma = page.locator(".choice b").first.inner_text()
    page.keyboard.type("1ny")
    expect(page.locator("#progress")).to_contain_text("Checked: 2")
    expect(page.locator("[aria-current] .form")).to_have_text(words[1].form)
    page.keyboard.press("p")
    expect(page.locator("[aria-current] .lemma")).to_have_text(lemma)


def test_a_conllu_file_keeps_all_else_and_shows_multiword_tokens(page, tmp_path):
    rows = [
        "# note = mine",
        "1-2\tgeldimki" + "\t_" * 8,
        "1\tgeldim\tOWN\t_\t_\tV;PST\t0\troot\t_\tA=b",
        "2\tki\tki\t_\t_\tADV\t1\tdep\t_\t_",
    ]
    (tmp_path / "mine.conllu").write_bytes(("\ufeff" + "\r\n".join(rows)).encode())
    page.set_input_files("#file", tmp_path / "mine.conllu")
    expect(page.locator(".token legend")).to_have_text("geldimki")
    page.click(".form >> text=geldim")
    page.fill("[name=lemma]", "gel")
    page.click("text=Apply")
    assert downloaded(page, "Download CoNLL-U") == "\n".join(rows).replace("OWN", "gel") + "\n\n"


def test_the_clipboard_gets_the_same_text(page, browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("only Chromium lets a test read the clipboard")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    analyse(page, TEXT)
    page.click("text=Copy CoNLL-U")
    expect(page.locator("#status")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == downloaded(page, "Download CoNLL-U")


def test_every_failure_is_named_and_leaves_the_work(page, tmp_path):
    def expect_error(words):
        expect(page.locator("#error")).to_contain_text(words)
        expect(page.locator(".word")).to_have_count(8)

    analyse(page, TEXT)
    submit(page, "  ")
    expect_error("nothing to analyse")
    submit(page, "ev " * 6000)
    expect_error("up to 5,000 words")
    (tmp_path / "old.txt").write_bytes("Çocuk".encode("latin-1"))
    page.set_input_files("#file", tmp_path / "old.txt")
    expect_error("old.txt is not text in UTF-8")
    page.click(".word")
    page.fill("[name=feats]", "Case=Nom")
    page.click("text=Apply")
    expect_error("not written as UniMorph requires")
    page.route("**/explain", lambda route: route.fulfill(status=500, body="Internal Server Error"))
    submit(page, "Ben")
    expect_error("status 500")
    page.route("**/explain", lambda route: route.abort())
    submit(page, "Ben")
    expect_error("does not answer")


def test_a_slow_answer_is_announced_and_its_late_failure_harms_nothing(page):
    held = []
    page.route("**/explain", lambda route: held.append(route), times=1)
    submit(page, "Ben geldim.")
    expect(page.locator("#status")).to_have_text("Analysing…")
    analyse(page, TEXT)
    with page.expect_event("requestfailed"):
        held[0].abort()
    expect(page.locator("#error")).to_be_empty()
    expect(page.locator(".word")).to_have_count(8)


def test_attention_maps_have_their_figures_even_in_a_long_sentence(multi_team, page):
    with serving(multi_team) as (address, _):
        page.goto(address)
        analyse(page, "Çocuklar" + " kitabı" * 120)
        page.click(".word")
        expect(page.locator(".map")).to_have_count(2)
    sentence, characters = (page.locator(".map").nth(n) for n in range(2))
    assert sentence.locator("tbody tr").count() == 121 and "Feature being chosen" in sentence.inner_text()
    assert characters.locator("tbody th").all_inner_texts() == [*"Çocuklar", "end of word"]
    assert sum(int(own[:-1]) for own in characters.locator("td:nth-of-type(1)").all_inner_texts()) == pytest.approx(
        100, abs=5
    )


def test_the_report_breaks_errors_down_and_fits_a_phone(model, tmp_path, page):
    def spoil(row):
        if row[5].startswith("N;") and ";ACC;" in row[5]:
            row[2], row[5] = MARKUP, "V" + row[5][1:].replace("ACC", "DAT")

    predicted, texts = rewritten(DEV, tmp_path / "out.conllu", spoil), []
    page.set_viewport_size(PHONE)
    for options in ([], ["--train", TRAIN], ["--model", model]):
        run("score", DEV, predicted, "--report", tmp_path / "report.html", *options)
        page.goto((tmp_path / "report.html").as_uri())
        texts.append(page.locator("table").all_inner_texts())
    assert texts[0] == texts[1] == texts[2]
    _, kinds, bundles, lemmas, features = texts[0]
    assert re.search(r"noun N\s+accusative ACC\s+verb V\s+dative DAT\s+\d+", bundles)
    assert "unseen" in kinds and MARKUP in lemmas and "accusative" in features
    assert page.locator("img, script, link").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_report_shows_splitting_errors(tmp_path, page):
    for name, sentences in (("gold", [["a", "b", "."], ["c", "d"]]), ("found", [["ab", ".", "c", "d"]])):
        conllu.write(map(conllu.Sentence.of_forms, sentences), tmp_path / name)
        rewritten(tmp_path / name, tmp_path / name, lambda row: row.__setitem__(2, "x"))
    run("score", tmp_path / "gold", tmp_path / "found", "--report", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    text = " ".join(page.locator(".confusions").first.inner_text().split())
    assert "a · b ab 1" in text and "the sentence ends the sentence goes on 1" in text
