"""The pages in Chromium. Each state that a test stops at is checked by axe-core, and no console error is allowed."""

import csv
import os
import re
import shutil
from contextlib import ExitStack

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from medsift.webui.responses import link
from tests.webui.conftest import PASSWORD, TOKEN
from tests.webui.walk import READS, parameters_for, prepare

PHONE = {"width": 360, "height": 740}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        missing = "there is no chromium on PATH; on Debian: apt-get install chromium"
        pytest.fail(missing) if os.environ.get("CI") == "true" else pytest.skip(missing)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium):
    """Gives a page that has signed in to a site, as a user or with the token."""
    errors, urls = [], {}
    with ExitStack() as stack:

        def open_page(site, name=None, **options):
            urls[site] = url = urls.get(site) or stack.enter_context(site.served())
            page = stack.enter_context(chromium.new_context(base_url=url, **options)).new_page()
            page.on("console", lambda message: message.type in ("error", "warning") and errors.append(message.text))
            page.on("pageerror", errors.append)
            page.on("request", lambda request: request.url.startswith(url) or errors.append(request.url))
            if name:
                site.user(name)
                page.goto("/login")
                page.get_by_label("Name").fill(name)
                page.get_by_label("Password", exact=True).fill(PASSWORD)
                page.keyboard.press("Enter")
            else:
                page.goto(f"/login#{TOKEN}")
            page.wait_for_url(f"{url}/")
            return page

        yield open_page
    assert errors == []


def check(page):
    page.wait_for_load_state()
    found = Axe().run(page)
    assert not found.violations_count, f"{page.url}\n{found.generate_report()}"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{page.url} scrolls sideways"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()
    page.wait_for_load_state()


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_text("utf-8-sig")


def total(page):
    return int(page.locator(".toolbar h2").inner_text().split()[0])


def test_search_and_refinement(site, visit):
    page = visit(site)
    check(page)
    box = page.get_by_role("combobox", name="Search")
    box.press_sequentially("anticoagul")
    expect(page.get_by_role("option").first).to_contain_text(re.compile("anticoagulant", re.IGNORECASE))
    check(page)
    for key in ("ArrowDown", "Enter", "Enter"):
        box.press(key)
    page.wait_for_url(re.compile(r"q=anticoagulant", re.IGNORECASE))
    everything = total(page)

    page.get_by_text("Why this hit").first.click()
    expect(page.locator(".tools ul").first).to_contain_text("is an anticoagulant")
    page.locator("summary.chip").click()
    check(page)
    page.get_by_label(re.compile("apixaban", re.IGNORECASE)).uncheck()
    press(page, "Apply")
    page.wait_for_url(re.compile("without="))
    assert 0 < total(page) < everything

    female = page.locator("#filters").get_by_role("link", name=re.compile("^female", re.IGNORECASE))
    promised = int(female.locator(".count").inner_text())
    female.click()
    page.wait_for_url(re.compile("where="))
    assert total(page) == promised
    assert len([*csv.DictReader(downloaded(page, page.get_by_text("Export CSV")).splitlines(True))]) == promised
    assert downloaded(page, page.get_by_text("Export RIS")).count("ER  -") == promised
    follow(page, "Remove:")

    page.get_by_label("Group").focus()
    page.get_by_label("Group").select_option("patient")
    expect(page.get_by_role("status")).to_contain_text("patients")
    expect(page.get_by_label("Group")).to_be_focused()
    assert "unit=patient" in page.url

    page.goto("/?q=pain&sort=newest")
    follow(page, "Next")
    expect(page.locator(".rank").first).to_have_text("11")
    page.get_by_label("Relevant: hit 11").check()
    press(page, "Search again from the relevant hits")
    expect(page.get_by_text("From 1 relevant hit")).to_be_visible()
    follow(page, "More like this")
    expect(page.locator(".chip.filter")).to_contain_text("Like ")

    page.goto("/?q=osteoperosis")
    page.locator(".suggestion").get_by_role("link", name="osteoporosis").click()
    page.locator("summary.chip").click()
    follow(page, "Drop")
    expect(page.locator(".chip.dropped")).to_contain_text("Osteoporosis")

    page.goto("/?q=pneumonia AND kuru")
    check(page)
    page.locator(".empty a").first.click()
    expect(page.locator(".empty")).to_have_count(0)
    assert total(page) > 0
    follow(page, "History")
    expect(page.get_by_role("link", name="pneumonia AND kuru")).to_be_visible()


def test_another_sense_of_an_abbreviation(site, visit):
    page = visit(site)
    page.goto("/?q=MS")
    page.locator("summary.chip").click()
    other = page.locator("label:has([name=meaning]:not(:checked))").first
    name = other.locator("span").first.inner_text()
    other.click()
    press(page, "Apply")
    expect(page.locator("summary.chip")).to_contain_text(name)


def test_chart_review(site, visit):
    page = visit(site, "ada")
    page.goto("/?q=STEMI")
    page.locator(".hits h3 a").first.click()
    page.wait_for_url(re.compile("/document"))
    press(page, "Next match")
    expect(page.locator("mark.current")).to_have_count(1)
    expect(page.locator("#match-place")).to_contain_text("Match 1 of")

    page.goto("/document?id=P01-1&q=fever")
    page.locator(".mention.absent", has_text="fever").press("Enter")
    expect(page.locator("#inspector")).to_be_focused()
    expect(page.locator("#inspector")).to_contain_text("denies")
    page.get_by_label("Comment").fill("as written")
    press(page, "Correct")
    expect(page.locator(".marked-correct")).to_contain_text("fever")
    check(page)

    follow(page, "Patient P01")
    expect(page.get_by_role("row", name=re.compile("^Hypertension"))).to_be_visible()
    page.goto("/marks")
    assert "as written" in downloaded(page, page.get_by_text("Export CSV"))


def test_building_reviewing_and_exporting_a_cohort(site, visit):
    page = visit(site, "ada")
    follow(page, "Cohorts")
    size = page.locator(".size strong")
    with site.views.of(site.users.named("ada")) as index:
        broad, narrow = (index.cohort(text).ids for text in ("hypertension", "hypertension without diabetes"))
    assert len(broad) > len(narrow) >= 2
    page.get_by_role("combobox", name="Who are you").fill("hypertension")
    expect(size).to_have_text(str(len(broad)))
    page.keyboard.press("Escape")
    follow(page, "Edit as rows")
    page.get_by_label("Exclude 1").fill("diabetes")
    expect(size).to_have_text(str(len(narrow)))
    expect(page.locator(".attrition tbody tr")).to_have_count(3)
    expect(page.get_by_label("Exclude 2")).to_be_visible()
    page.get_by_label("Name of the cohort").fill("High pressure")
    check(page)
    press(page, "Save")

    follow(page, "Start review")
    expect(page.locator("h1")).to_have_text(f"Patient {narrow[0]}")
    page.keyboard.press("c")
    page.keyboard.type("in a quick read")
    page.keyboard.press("Escape")
    for id, key in zip(narrow, "u" + "ei" * len(narrow), strict=False):
        expect(page.locator("h1")).to_have_text(f"Patient {id}")
        page.wait_for_load_state()
        page.keyboard.press(key)
    expect(page.get_by_text("0 to go")).to_be_visible()
    decisions = downloaded(page, page.get_by_text("Export decisions")).splitlines()
    assert re.search("unsure.*in a quick read", decisions[1]) and "exclude" in decisions[2]
    exported = csv.DictReader(downloaded(page, page.get_by_role("button", name="CSV")).splitlines(True))
    assert [row["patient_id"] for row in exported] == narrow


def test_validation_by_two_reviewers(site, visit):
    ada, ben = visit(site, "ada"), visit(site, "ben")
    site.user("ada").post("/api/cohorts", json={"name": "High", "q": "hypertension"})
    ada.goto("/cohorts/saved?name=High")
    follow(ada, "Validate")
    for label in ("^Matches", "^Non-matches"):
        ada.get_by_label(re.compile(label)).fill("1")
    press(ada, "Draw the sample")
    expect(ada.get_by_text("The result is hidden")).to_be_visible()
    for page, verdicts in ((ada, ("Include", "Include")), (ben, ("Include", "Exclude"))):
        page.goto("/validation/case?name=High validation")
        for number, verdict in enumerate(verdicts, 1):
            expect(page.locator("h1")).to_have_text(f"Case {number} of 2")
            expect(page.locator("mark, .mention")).to_have_count(0)
            press(page, verdict)
        page.wait_for_url(re.compile(r"/validation\?"))
    expect(ben.get_by_text("agreed on 50.0%")).to_be_visible()
    ben.locator("section", has_text="Unresolved").get_by_role("link").click()
    press(ben, "Include")
    expect(ben.get_by_text("Positive predictive value")).to_be_visible()
    expect(ben.get_by_text("Unresolved")).to_have_count(0)
    check(ben)


def test_the_vocabulary_and_judging(site, visit):
    page = visit(site)
    follow(page, "Vocabulary")
    press(page, "Narrower than Cardiovascular Diseases")
    press(page, "Narrower than Heart Diseases")
    page.get_by_role("link", name="Heart Failure", exact=True).click()
    expect(page.get_by_text("MESH:D006333")).to_be_visible()

    follow(page, "Judging")
    page.get_by_label("Topic id").fill("t1")
    page.get_by_label("Question").fill("STEMI")
    press(page, "Start")
    press(page, "2 Relevant")
    expect(page.get_by_role("button", pressed=True)).to_be_focused()
    check(page)
    assert re.fullmatch(r"t1\s0\s\S+\s2\n", downloaded(page, page.get_by_text("Download qrels")))


def test_the_pages_work_without_scripts(site, visit):
    page = visit(site, "ada", java_script_enabled=False)
    page.goto("/?q=STEMI")
    page.get_by_label("Group").select_option("patient")
    page.locator(".toolbar button").click()
    expect(page.locator(".toolbar h2")).to_contain_text("patient")
    page.locator(".hits h3 a").first.click()
    page.locator("a.mention").first.click()
    press(page, "Unknown")
    expect(page.locator(".marked-unknown")).to_have_count(1)


MARKUP = """<b/id=bold>"'><img/src="x"/onerror=alert(1)>{{7*7}}&amp;"""
PAGES = [route for route in READS if not route.path.startswith("/api/") and route.path != "/refine"]


def addresses(known):
    return [link(route.path, **parameters_for(route, known)) for route in PAGES]


@pytest.mark.parametrize("options", [{}, {"viewport": PHONE, "color_scheme": "dark"}], ids=["desk", "dark phone"])
def test_every_page_is_accessible(site, visit, options):
    site.user("ben")
    known = prepare(site.client(TOKEN), ["token", "ben"], "P01-1", "hypertension without asthma")
    page = visit(site, **options)
    for address in addresses(known):
        assert page.goto(address).ok
        check(page)


def test_markup_is_shown_as_text(site_of, index_of, visit):
    labels = dict.fromkeys(("id", "patient_id", "visit_id", "title", "type", MARKUP), MARKUP)
    site = site_of(
        index_of(labels | {"text": f"Asthma {MARKUP} worsens."}, {"id": "2", "patient_id": "2", "text": "Well."})
    )
    site.user("ben")
    known = prepare(site.client(TOKEN), ["token", "ben"], MARKUP, "asthma", cohort=MARKUP)
    queries = [link(path, q=MARKUP) for path in ("/cohort", "/vocabulary")] + [link("/", q=MARKUP.replace('"', ""))]
    page, showing = visit(site), 0
    for address in (*queries, *addresses(known)):
        page.goto(address)
        assert page.locator("#bold, main img").count() == 0, address
        showing += MARKUP in page.locator("main").text_content()
    assert showing >= 11
