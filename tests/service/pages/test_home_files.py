"""The files that the home page lists are exactly those that are used."""

import asyncio

from playwright.async_api import expect

from tests.service.pages.home import REVENUE, ask, check, drop, ended, in_both_browsers, open_with_revenue
from tests.support.model_server import Reply, prompt_text

STORES = "region,year,stores\nNorth,2025,{}\nSouth,2025,87\n"
DRAFT = "The North had 120 stores in 2025."


async def test_a_bad_file_is_marked_and_a_removed_one_is_no_longer_used(gateway, model, page):
    model.script(REVENUE, Reply(f"{REVENUE} More", end="stall"), REVENUE)
    await open_with_revenue(page, await gateway())
    await drop(page, "broken.pdf", "%PDF-1.7 and no more")
    await ask(page, "First question?")
    await ended(page)
    await expect(page.locator("#files .bad")).to_contain_text("broken.pdfNot used: ")
    await page.get_by_role("button", name="Remove broken.pdf").click()

    await drop(page, "secret.txt", "The merger is with Varn.")
    await ask(page)
    await expect(page.locator(".claim")).to_have_count(2)
    await page.get_by_role("button", name="Stop").click()
    await ended(page, 2)
    await page.get_by_role("button", name="Remove secret.txt").click()
    await expect(page.locator("#files-note")).to_contain_text("no longer count")
    await ask(page)
    await expect((await ended(page, 3)).locator(".claim.supported")).to_have_count(1)
    second, third = map(prompt_text, model.requests[1:])
    assert ("Varn" in second, "First question?" in second, "Varn" in third) == (True, True, False)


@in_both_browsers
async def test_a_corrected_file_replaces_the_one_that_was_used_unless_both_are_wanted(gateway, page):
    await page.goto(await gateway())
    await drop(page, "stores.csv", STORES.format(120))
    await expect((await check(page, DRAFT)).locator(".claim.supported")).to_have_count(1)
    await drop(page, "stores.csv", STORES.format(125))
    await expect(page.locator("#files-note")).to_contain_text("replaces")
    await expect((await check(page, DRAFT, 2)).locator(".claim.contradicted")).to_have_count(1)
    await drop(page, "stores.csv", STORES.format(130))
    await page.get_by_role("button", name="Keep both").click()
    await expect(page.locator("#files .name")).to_have_text(["stores.csv", "stores (2).csv"])


async def test_two_files_of_one_name_are_told_apart_and_one_file_twice_is_one(gateway, model, page):
    model.script("Noted.")
    await page.goto(await gateway())
    for text in ("The first note.", "The first note.", "The other note."):
        await drop(page, "note.txt", text)
    await expect(page.locator("#files .name")).to_have_text(["note.txt", "note (2).txt"])
    await ask(page)
    await ended(page)
    assert all(words in prompt_text(model.requests[0]) for words in ("The first note.", "The other note."))


async def test_the_files_are_sent_again_once_the_conversation_has_expired(gateway, page):
    await page.goto(await gateway(storage={"conversation_days": 0.5 / 86_400}))
    await drop(page, "stores.csv", STORES.format(120))
    await check(page, DRAFT)
    await asyncio.sleep(0.6)
    await expect((await check(page, DRAFT, 2)).locator(".claim.supported")).to_have_count(1)


async def test_a_limit_on_files_is_explained_for_as_long_as_it_is_passed(gateway, page):
    await page.goto(await gateway(limits={"body_megabytes": 0.01}))
    await drop(page, "large.txt", "x" * 20_000)
    await expect(page.get_by_role("alert")).to_contain_text("too large")
    await page.get_by_role("button", name="Remove large.txt").click()
    await expect(page.get_by_role("alert")).to_have_count(0)
    files = [{"name": f"{number}.txt", "mimeType": "text/plain", "buffer": b"x"} for number in range(101)]
    await page.get_by_label("Add files").set_input_files(files)
    await ask(page)
    await expect(page.get_by_role("alert")).to_contain_text("101 files to send, and this gateway takes 99")
    await expect(page.locator(".turn")).to_have_count(0)
