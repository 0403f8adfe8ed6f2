"""What is cited can be seen whole: on a small screen, and on paper."""

import pypdfium2
import pytest
from playwright.async_api import expect

from tests.service.pages.home import check, check_the_sample, drop, in_both_browsers
from tests.support.browser import watched_page

LABEL = "Selling general and administrative expenses of continuing operations"
WIDE = (
    "segment,year,revenue_from_contracts,cost_of_goods_sold,research_and_development,selling_and_marketing,"
    "general_and_administrative,operating_income\n"
    "Marine,2024,91234567,41234567,11234567,12234567,13234567,12345678\n"
    "Marine,2025,92234567,42234567,11334567,12334567,13334567,13579246\n"
)
WHOLE = """mark => {
    const { left, right, top, bottom } = mark.getBoundingClientRect();
    const shows = (x) => mark.parentNode.contains(document.elementFromPoint(x, (top + bottom) / 2));
    return shows(left + 1) && shows(right - 1);
}"""


async def brought_into_view(page, mark):
    await expect(mark).to_be_attached()
    await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    if await page.locator(".stepper").is_visible():
        await page.locator(".stepper").click()
    await expect(mark).to_be_in_viewport(ratio=0.99)
    return await mark.evaluate(WHOLE)


async def printed(page):
    with pypdfium2.PdfDocument(await page.pdf(format="A4")) as pdf:
        return [paper.get_textpage().get_text_bounded() for paper in pdf]


@in_both_browsers
async def test_a_long_row_label_does_not_cover_the_cell(gateway, browser):
    async with watched_page(browser, viewport={"width": 360, "height": 640}) as page:
        await page.goto(await gateway())
        await drop(
            page,
            "costs.csv",
            f'item,2025,2024,2023\n{LABEL},"7,010","6,680","6,120"\nRevenue,"9,100","8,200","7,300"\n',
        )
        await (await check(page, f"{LABEL} were 6,680 in 2024.")).locator(".claim").click()
        assert await brought_into_view(page, page.locator("#proof td mark"))


@in_both_browsers
@pytest.mark.parametrize("size", [(1366, 657), (375, 640)])
async def test_a_box_on_a_pdf_page_is_one_step_away_at_most_and_is_on_the_enlargement(gateway, browser, size):
    async with watched_page(browser, viewport=dict(zip(("width", "height"), size, strict=True))) as page:
        turn = await check_the_sample(page, await gateway())
        claim = turn.locator(".claim", has_text="Net income")
        address = await claim.evaluate("link => link.href")
        await claim.click()
        assert await brought_into_view(page, page.locator("rect"))
        enlarged = await page.get_by_role("link", name="Open the picture").get_attribute("href")
        for each in (address, enlarged):
            await page.goto(each)
            assert await brought_into_view(page, page.locator("rect"))


async def test_a_wide_table_is_printed_whole(gateway, page):
    await page.goto(await gateway())
    await drop(page, "wide.csv", WIDE)
    turn = await check(page, "Marine's operating income was 13,579,246 in 2025.")
    await page.goto(await turn.locator(".claim").evaluate("link => link.href"))
    [paper] = await printed(page)
    assert all(number in paper for number in WIDE.splitlines()[1].split(",") + WIDE.splitlines()[2].split(","))


async def test_skipped_columns_and_aligned_text_are_shown_as_such(gateway, page):
    await page.goto(await gateway())
    header = ",".join(["segment", "code", *(f"other_{letter}" for letter in "abcdefghijkl"), "profit"])
    await drop(page, "wide.csv", f"{header}\nMarine,7,{'111,' * 12}4321\nRail,8,{'222,' * 12}1234\n")
    await drop(page, "note.txt", "The yard in Bergen is full.\n\nHulls     built\nKeels     laid\n")
    turn = await check(page, "Marine's profit was 4,321. The yard in Bergen is full.")
    await turn.locator(".claim").first.click()
    await expect(page.locator("#proof th.skipped")).to_have_text("10 left out")
    await turn.locator(".claim").last.click()
    await expect(page.locator("#proof .passage")).to_have_css("white-space", "pre")


async def test_the_whole_answer_opens_at_the_claim_that_was_left(gateway, page):
    await page.goto(await gateway())
    await drop(page, "note.txt", "The yard in Bergen is full.")
    turn = await check(page, "The yard in Bergen is full.\n\n" * 60)
    await page.goto(await turn.locator(".claim").nth(45).evaluate("link => link.href"))
    await page.get_by_role("link", name="Whole answer").click()
    await expect(page.locator(".claim").nth(45)).to_be_in_viewport()
