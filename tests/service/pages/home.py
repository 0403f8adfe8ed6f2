"""What a user does on the home page."""

from pathlib import Path

import pytest
from playwright.async_api import expect

import gateway as package

SAMPLE = Path(package.__file__).with_name("sample")
REVENUE = "Revenue was $412.5 million in 2025-Q2."
MARGIN = "Gross margin was 43.2% in 2025-Q2."
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""

in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


async def open_with_revenue(page, url):
    await page.goto(url)
    await page.get_by_label("Add files").set_input_files(SAMPLE / "revenue.csv")


async def ask(page, question="How was 2025-Q2?"):
    await page.get_by_role("textbox", name="Question").fill(question)
    await page.keyboard.press("Enter")


async def ended(page, turns=1):
    await expect(page.locator(".turn[aria-busy=false]")).to_have_count(turns)
    return page.locator(".turn").last


async def check_the_sample(page, url):
    await page.goto(url)
    await page.get_by_label("Check a draft").check()
    await page.get_by_role("button", name="Try the sample").click()
    await expect(page.locator("#files li")).to_have_count(3)
    await page.get_by_role("button", name="Check", exact=True).click()
    return await ended(page)


async def drop(page, name, text):
    await page.evaluate(DROP, [name, text])


async def check(page, draft, turns=1):
    await page.get_by_label("Check a draft").check()
    await page.get_by_role("textbox", name="Draft").fill(draft)
    await page.get_by_role("button", name="Check", exact=True).click()
    return await ended(page, turns)
