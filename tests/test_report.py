"""The report and the page of a comparison, in Chromium."""

import csv
import json
import math
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from test_relations import SENTENCES, named
from trees import to_conllu

import caseframe
from caseframe import CaseframeError
from caseframe.report import sketches

pytestmark = pytest.mark.slow

HOSTILE = ["</script><script>document.title='run'</script>", "<img/src=x/onerror=alert(1)>", "=1+1", "a/b%c#d"]


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")) and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture(scope="module")
def folder(sample, tmp_path_factory):
    text = tmp_path_factory.mktemp("report") / "text"
    text.mkdir()
    shutil.copy(sample, text)
    rows = "".join(
        f"1\tzap\tzap\tVERB\t_\t_\t0\tROOT\t_\t_\n2\t{w}\t{w}\tNOUN\t_\t_\t1\tdobj\t_\t_\n\n" for w in HOSTILE
    )
    (text / "hostile.conllu").write_text(f"# newdoc\n# title = {HOSTILE[0]}\n{rows}")
    (text / "names.conllu").write_text("".join(map(named, SENTENCES)) * 2)
    (text / "photo.png").write_bytes(b"")
    caseframe.learn(text, text.parent / "model")
    return text.parent / "model"


@pytest.fixture
def visit(browser, folder):
    """Opens a view, and at the end checks that the page raised no error and asked for nothing else."""
    context, faults = browser.new_context(viewport={"width": 380, "height": 700}, offline=True), []
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or faults.append(request.url))

    def go(view, path=folder / "report.html"):
        page.goto("about:blank")
        page.goto(f"{path.as_uri()}#{view}")
        page.wait_for_selector("h1")
        return page

    yield go
    context.close()
    assert faults == []


def downloaded(page):
    with page.expect_download() as download:
        page.locator("button.csv").first.click()
    return list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))


def test_the_overview_says_what_was_skipped_and_that_the_corpus_is_small(visit):
    text = visit("overview").inner_text("main")
    assert "too small to trust" in text
    assert "1 file(s) of other types" in text
    assert "photo" not in text


def test_from_a_typed_form_to_its_sentence_by_keyboard(visit):
    page = visit("")
    page.keyboard.press("/")
    page.keyboard.type("Drank")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("drink")
    page.get_by_label("sentences for objects of drink: tea").focus()
    page.keyboard.press("Enter")
    quote = page.locator("dialog blockquote").first
    expect(quote.locator("mark.second")).to_have_text("tea")
    expect(quote.locator("cite")).to_have_text("sample")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()


def test_a_sketch_has_the_counts_dice_and_scores_of_the_model(folder):
    model = caseframe.load(folder)
    every = model.corpus.scan("events").filter(predicate_class="VERB").collect()
    events = every.filter(stance="stated", negated=False)
    tea = events.filter(predicate="drink", slot="object", argument="tea").height
    dice = 2 * tea / (events.filter(predicate="drink", slot="object").height + every.filter(argument="tea").height)
    row = sketches.sketch(model.corpus).links.filter(head="drink", slot="object", filler="tea")
    row = row.with_columns(score=sketches.scores(row, model.preferences))
    expected = (tea, 14 + math.log2(dice), model.preferences.score(verb="drink", object="tea"))
    assert row.select("count", "dice", "score").row(0) == pytest.approx(expected, abs=1e-4)


def test_what_is_called_unseen_is_unseen(visit, folder):
    card = visit("verb/drink").locator(".card", has_text="objects of drink")
    unseen = card.locator(".unseen").all_inner_texts()
    events = caseframe.load(folder).corpus.scan("events").collect()
    assert unseen
    assert not set(unseen) & set(events.filter(predicate="drink", slot="object")["argument"].str.to_lowercase())


def test_a_verbs_senses_have_its_own_counts_and_examples(visit, folder):
    card = visit("verb/drink").locator(".card", has_text="senses of drink")
    uses = (
        caseframe.load(folder)
        .frames.label_files(folder)
        .filter(predicate="drink")
        .n_unique(["sentence", "predicate_token"])
    )
    assert sum(map(int, card.locator("td.number").all_inner_texts())) == uses
    assert {word[:2] for word in card.locator("mark:not(.second)").all_inner_texts()} == {"dr"}


def test_every_view_fits_a_phone_and_its_links_lead_somewhere(visit):
    views, seen = ["overview"], {}
    while views:
        page = visit(views.pop())
        assert page.inner_text("h1") != "Not here"
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        for address in page.evaluate("[...document.querySelectorAll('a[href]')].map(a => a.getAttribute('href'))"):
            if address not in (own := seen.setdefault(address.split("/")[0], [])) and len(own) < 2:
                own.append(address)
                views.append(address[1:])
    assert set(seen) == {
        f"#{name}" for name in "overview pair map frames frame relations relation entity verb noun".split()
    }


def test_the_theme_can_be_switched(visit):
    page, colour = visit(""), "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(colour)
    page.click("#theme")
    assert page.evaluate(colour) != light


def test_corpus_text_stays_text(visit, folder):
    page = visit("verb/zap")
    assert sorted(row["Word"] for row in downloaded(page)) == sorted(["'" * (w[0] == "=") + w for w in HOSTILE])
    page.locator("td button").first.click()
    expect(page.locator("dialog cite")).to_contain_text(HOSTILE[0])
    assert page.locator("img").count() == 0
    assert page.title() == "zap · caseframe"
    page.keyboard.press("Escape")
    page.get_by_role("link", name=HOSTILE[3]).first.click()
    expect(page.locator("h1")).to_contain_text(HOSTILE[3])
    assert "<img" not in (folder / "report.html").read_text(encoding="utf-8")


def test_the_page_names_no_folder(visit, folder):
    page = visit("relation/buy")
    page.locator("td button").first.click()
    expect(page.locator("dialog cite")).to_have_text("names.conllu")
    names = "[...document.querySelectorAll('script[id]')].map(s => block(s.id.slice(5)))"
    assert str(folder.parent) not in json.dumps(page.evaluate(f"Promise.all({names})"))


def test_a_cut_report_says_so(visit, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(sketches, "MAX_SENTENCES", 10)
    caseframe.load(folder).report().save(tmp_path / "cut.html")
    row = visit("overview", tmp_path / "cut.html").locator("tr", has_text="word pairs").inner_text().split("\t")
    assert 10 <= int(row[1]) < int(row[2])


def test_the_report_works_in_a_notebooks_frame(visit, folder, tmp_path):
    (tmp_path / "notebook.html").write_text(
        "<meta charset=utf-8><h1>.</h1>" + caseframe.load(folder).report()._repr_html_(), encoding="utf-8"
    )
    frame = visit("", tmp_path / "notebook.html").frame_locator("iframe")
    frame.get_by_role("link", name="drink", exact=True).click()
    expect(frame.locator("h1")).to_contain_text("drink")


def test_the_page_of_a_comparison(visit, tmp_path):
    for name, counts in {"a": (40, 4), "b": (4, 40)}.items():
        text = "".join(
            to_conllu(f"drank=drink:VBD:0:root {w}:NN:1:obj") * n for w, n in zip(("tea", "<b>"), counts, strict=True)
        )
        (tmp_path / f"{name}.conllu").write_text(text)
    caseframe.compare(tmp_path / "a.conllu", tmp_path / "b.conllu").page().save(tmp_path / "c.html")
    page = visit("", tmp_path / "c.html")
    assert [(row["Event"], row["Here"], row["b.conllu"]) for row in downloaded(page)] == [("drink tea", "40", "4")]
    expect(page.locator(".card").last).to_contain_text("drink <b>")


def test_a_model_without_its_corpus_has_no_report():
    with pytest.raises(CaseframeError, match="quotes the corpus"):
        caseframe.load().report()
