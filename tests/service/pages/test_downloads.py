import io

import docx
import httpx
import openpyxl
import pytest
from playwright.async_api import expect

from tests.service.pages.home import DROP, MARGIN, REVENUE, ask, ended, open_with_revenue
from tests.support.browser import watched_page
from tests.support.word import comments_in, word_file

NOTE = {"name": "Q2 “note”.docx", "mimeType": "application/octet-stream", "buffer": word_file(REVENUE, MARGIN)}
PASTED = """async (type) => {
    const [item] = await (window.realClipboard ?? navigator.clipboard).read();
    return (await item.getType(type)).text();
}"""
PLAIN_HTTP = "window.realClipboard = navigator.clipboard; delete Navigator.prototype.clipboard;"


async def check_file(page, file, turns=1):
    await page.get_by_label("Check a draft").check()
    await page.get_by_label("Open a draft file").set_input_files(file)
    await page.get_by_role("button", name="Check", exact=True).click()
    return await ended(page, turns)


async def downloaded(page, name):
    async with page.expect_download() as started:
        await page.get_by_role("link", name=name).last.click()
    download = await started.value
    return download.suggested_filename, (await download.path()).read_bytes()


async def test_a_word_draft_is_checked_and_comes_back_from_both_pages(gateway, page):
    await open_with_revenue(page, await gateway())
    turn = await check_file(page, NOTE)
    await expect(turn.locator(".question")).to_have_text(f"{NOTE['name']}, checked")
    await expect(page.locator("#files li")).to_have_count(1)
    await turn.locator(".claim.contradicted").click()
    await expect(page.locator("#proof .where")).to_have_text("In the draft: paragraph 2")

    await page.reload()
    await expect(page.locator("#draft-name")).to_have_text(NOTE["name"])
    name, word = await downloaded(page, "Download Word")
    assert (name, [words for words, _ in comments_in(word)]) == ("Q2 _note_-checked.docx", ["43.2%"])

    await page.goto(await page.get_by_role("link", name="Evidence page").evaluate("link => link.href"))
    await expect(page.locator("li .where")).to_have_text("In the draft: paragraph 2")
    name, sheet = await downloaded(page, "Download Excel tie-out")
    _, first, _ = openpyxl.load_workbook(io.BytesIO(sheet)).active.values
    assert (name, first[:3]) == ("Q2 _note_-tie-out.xlsx", ("Contradicted", "43.2%", "42.3%"))


async def test_a_draft_file_that_cannot_be_read_says_why_and_can_be_closed(gateway, page):
    await open_with_revenue(page, await gateway())
    turn = await check_file(page, NOTE | {"name": "note.docx", "buffer": NOTE["buffer"][:500]})
    await expect(turn.locator(".alert")).to_have_text("note.docx could not be read: it is damaged or cut short.")
    await expect(turn.locator(".exports")).to_be_hidden()
    await page.get_by_role("button", name="Close the draft file").click()
    await expect(page.get_by_role("textbox", name="Draft")).to_be_focused()


@pytest.mark.parametrize("script", ["", PLAIN_HTTP])
async def test_an_answer_is_copied_with_its_sources(gateway, browser, model, script):
    model.script(f"{REVENUE} {MARGIN}")
    async with watched_page(browser, permissions=["clipboard-read", "clipboard-write"]) as page:
        await page.add_init_script(script or ";")
        await open_with_revenue(page, await gateway())
        await ask(page)
        turn = await ended(page)
        await turn.get_by_role("button", name="Copy with sources").click()
        await expect(turn.locator(".exports [role=status]")).to_have_text("Copied")
        text, html = [await page.evaluate(PASTED, each) for each in ("text/plain", "text/html")]
    assert text.startswith(f"{REVENUE} [1] Gross margin was 43.2% (contradicted) in 2025-Q2. [2]\n")
    assert "revenue.csv, 2025-Q2, gross_margin_pct: “42.3”" in text
    assert "<sup>[2]</sup>" in html


async def test_a_download_that_has_expired_is_told_of_and_not_saved(frozen, page):
    link = await frozen()
    await page.goto(link)
    await page.route("**/tie-out.xlsx", lambda route: route.fulfill(status=410, body="<p>Expired"))
    await page.get_by_role("link", name="Download Excel tie-out").click()
    await expect(page.locator(".exports [role=status]")).to_have_text("This answer's link has expired.")


async def test_the_first_releases_records_are_downloaded_and_others_are_not_found(frozen):
    link = await frozen()
    async with httpx.AsyncClient(trust_env=False, timeout=60) as http:
        found, missing = [await http.get(f"{each}/checked.docx") for each in (link, link[:-1] + "2")]
    assert (found.status_code, found.headers["Cache-Control"], missing.status_code) == (200, "no-store", 404)
    assert "Source notes" in [each.text for each in docx.Document(io.BytesIO(found.content)).paragraphs]


async def test_a_file_dropped_on_the_drafts_box_is_the_draft_and_no_source(gateway, page):
    await open_with_revenue(page, await gateway())
    await page.get_by_label("Check a draft").check()
    on_the_box = DROP.replace("document.body", "document.getElementById('text')")
    await page.evaluate(on_the_box, ["note.html", f"<h1>Results</h1><p>{MARGIN}</p>"])
    await page.get_by_role("button", name="Check", exact=True).click()
    await expect((await ended(page)).locator(".answer")).to_contain_text("In the draft: paragraph 1 under “Results”.")
    await expect(page.locator("#files .name")).to_have_text(["revenue.csv"])
