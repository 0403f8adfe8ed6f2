"""Reloading, going back, the keyboard, and the panel."""

import asyncio

import httpx
from playwright.async_api import expect

from tests.service.pages.home import (
    MARGIN,
    REVENUE,
    ask,
    check,
    check_the_sample,
    drop,
    ended,
    in_both_browsers,
    open_with_revenue,
)
from tests.support.browser import watched_page
from tests.support.figures import DOUBTED, GOOD, UNTRACED, WRONG, set_verdicts
from tests.support.model_server import Reply, prompt_text
from tests.support.service import until


@in_both_browsers
async def test_a_reload_loses_nothing_even_in_the_middle_of_an_answer(gateway, model, page):
    gate = asyncio.Event()
    model.script(REVENUE, Reply([f"{REVENUE} Gross margin", gate, MARGIN.removeprefix("Gross margin")]), REVENUE)
    await open_with_revenue(page, await gateway())
    await ask(page, "First question?")
    await ended(page)
    await ask(page)
    await page.get_by_role("textbox", name="Question").fill("Half typed")
    await expect(page.locator(".claim")).to_have_count(2)
    await page.reload()
    await expect(page.locator(".claim")).to_have_count(2)
    gate.set()
    await expect((await ended(page, 2)).locator(".claim")).to_have_count(2)
    await expect(page.get_by_role("textbox", name="Question")).to_have_value("Half typed")
    await expect(page.locator("#files .name")).to_have_text(["revenue.csv"])
    await page.locator(".claim").first.click()
    await expect(page.locator("#proof td mark")).to_have_text("412.5")

    await ask(page)
    await expect((await ended(page, 3)).locator(".claim.supported")).to_have_count(1)
    assert "First question?" in prompt_text(model.requests[2])
    await page.get_by_role("button", name="Start over").click()
    await page.get_by_role("textbox", name="Question").fill("Anew")
    await page.reload()
    await expect(page.get_by_role("textbox", name="Question")).to_have_value("Anew")
    await expect(page.locator(".turn, #files li")).to_have_count(0)


async def test_an_answer_that_ends_while_the_page_is_away_is_there_on_return(gateway, model, page):
    model.script(Reply([f"{REVENUE} Gross margin", gate := asyncio.Event(), MARGIN.removeprefix("Gross margin")]))
    await open_with_revenue(page, url := await gateway())
    await ask(page)
    evidence = await page.locator(".claim").evaluate("link => link.href")
    await page.goto(f"{url}/healthz")
    gate.set()

    async def stored():
        return (await page.request.get(evidence)).ok

    await until(stored)
    await page.go_back()
    await expect((await ended(page)).locator(".claim")).to_have_count(2)


@in_both_browsers
async def test_on_a_phone_the_sheet_holds_the_focus_and_back_closes_it(gateway, browser):
    async with watched_page(browser, viewport={"width": 375, "height": 720}) as page:
        turn = await check_the_sample(page, await gateway())
        await turn.locator(".claim.contradicted").click()
        await expect(page.locator("#proof")).to_be_visible()
        for key in ["Tab"] * 7 + ["Shift+Tab"] * 7:
            await page.keyboard.press(key)
            assert await page.evaluate("Boolean(document.activeElement.closest('#panel'))")
        await page.evaluate("history.back()")
        await expect(page.locator("#proof")).to_have_count(0)
        await expect(turn.locator(".claim.contradicted")).to_be_focused()


async def test_the_panel_stays_in_the_window_and_never_outlives_a_correction(gateway, browser):
    async with watched_page(browser, viewport={"width": 1280, "height": 800}) as page:
        await open_with_revenue(page, await gateway())
        await (await check(page, MARGIN)).locator(".claim.contradicted").click()
        await expect(page.locator("#proof")).to_be_visible()
        turn = await check(page, MARGIN.replace("43.2", "42.3"), 2)
        await expect(page.locator("#proof")).to_have_count(0)
        await turn.locator(".claim.supported").click()
        await expect(page.locator("#proof .verdict")).to_contain_text("Supported")
        await page.evaluate("scrollTo(0, document.body.scrollHeight)")
        await expect(page.locator(".panel-head")).to_be_in_viewport(ratio=0.99)


async def test_a_second_enter_does_not_stop_the_answer_and_a_stop_says_what_is_unchecked(gateway, model, page):
    model.script(Reply(f"{REVENUE} Margins improved", end="stall"))
    await open_with_revenue(page, await gateway())
    await page.get_by_role("textbox", name="Question").fill("How was 2025-Q2?")
    await page.get_by_role("button", name="Ask", exact=True).press("Enter")
    await expect(page.locator(".answer")).to_contain_text("Margins")
    await page.keyboard.press("Enter")
    await expect(page.locator(".turn[aria-busy=true]")).to_be_focused()
    await page.get_by_role("button", name="Stop").click()
    await expect((await ended(page)).get_by_role("alert")).to_contain_text("was not checked")
    await page.goto(await page.locator(".whole").evaluate("link => link.href"))
    await expect(page.locator(".alert")).to_contain_text("was not checked")
    await expect(page.locator(".colophon")).to_contain_text("openai/scripted")


async def test_both_pages_draw_the_same_with_each_mark_at_its_figure(gateway, page, monkeypatch):
    set_verdicts(monkeypatch)
    await page.goto(await gateway())
    await drop(page, "rates.csv", "date,year_2,year_10\n2025-03-31,3.89,4.23\n2025-06-30,3.72,4.24\n")
    draft = (
        f"🚢 Pasted ⚠ (not traced).\n\n* **{DOUBTED}** and {GOOD}, “so”.\n\n| a |\n|-|\n| {WRONG} |\n\nOr {UNTRACED}"
    )
    turn = await check(page, draft)
    marks = [
        f"{DOUBTED}△ Confirm",
        f"{GOOD}✓ Supported",
        "? Not traced",
        f"{WRONG}✕ Contradicted",
        f"{UNTRACED}? Not traced",
    ]
    await expect(turn.locator(".figure")).to_have_text(marks)
    at_home = await turn.locator(".answer").text_content()
    await page.goto(await turn.locator(".whole").evaluate("link => link.href"))
    assert at_home.startswith((await page.locator(".prose").text_content()).strip() + "\n⚠ Check before")


async def test_drawing_needs_a_key_and_refuses_what_is_no_answer(gateway):
    url = await gateway(auth={"keys": {"ana": "key"}})
    good = {"text": "Hello", "claims": [], "record": ""}
    bodies = [good, [], good | {"claim": 3}, good | {"record": "javascript:f()"}, good | {"text": "x" * 2_200_000}]
    async with httpx.AsyncClient(trust_env=False, timeout=60) as http:
        assert (await http.post(f"{url}/draw", json=good)).status_code == 401
        answers = [
            await http.post(f"{url}/draw", json=body, headers={"Authorization": "Bearer key"}) for body in bodies
        ]
    assert [answer.status_code for answer in answers] == [200, 400, 400, 400, 413]
