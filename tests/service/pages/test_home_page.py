import asyncio
import hashlib
import json
from contextlib import asynccontextmanager

import aiohttp
from aiohttp import web
from playwright.async_api import expect

from tests.service.pages.home import DROP, MARGIN, REVENUE, SAMPLE, ask, check_the_sample, ended, open_with_revenue
from tests.support.browser import PHONE, watched_page
from tests.support.looks import DOUBTED, FIRM, LOCATED
from tests.support.model_server import Reply, prompt_text
from tests.support.service import Replica


@asynccontextmanager
async def behind_prefix(url):
    """A proxy that serves the gateway under /tools/gateway/ and nowhere else."""

    async def forward(request):
        target, headers = f"{url}/{request.match_info['path']}", {"Content-Type": request.content_type}
        async with aiohttp.request(request.method, target, data=await request.read(), headers=headers) as answer:
            kept = {name: value for name, value in answer.headers.items() if name.lower().startswith("content-")}
            return web.Response(body=await answer.read(), status=answer.status, headers=kept)

    app = web.Application()
    app.router.add_route("*", "/tools/gateway/{path:.*}", forward)
    runner = web.AppRunner(app)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/tools/gateway/"
    finally:
        await runner.cleanup()


async def test_a_newcomer_gets_cited_answers_to_the_sample_questions_without_a_model(gateway, page):
    await page.goto(await gateway())
    await expect(page.locator("#model")).to_have_text("extractive")
    await page.get_by_role("button", name="Try the sample").click()
    for number, cited in enumerate(("412.5", "148.9", "single supplier"), 1):
        await page.locator("#suggestions button").nth(number - 1).click()
        turn = await ended(page, number)
        await turn.locator(".claim.supported", has_text=cited).first.click()
        await expect(page.locator("#proof mark", has_text=cited).first).to_be_visible()
    await page.get_by_role("button", name="Start over").click()
    await expect(page.locator(".turn, #files li, #proof")).to_have_count(0)


async def test_the_sample_draft_is_checked_behind_a_path_prefix(gateway, page):
    async with behind_prefix(await gateway(server={"public_url": "https://example.test/gw"})) as url:
        turn = await check_the_sample(page, url)
        verdicts = await turn.locator(".claim").evaluate_all("all => all.map(claim => claim.classList[1])")
        assert verdicts == ["supported", "computed", "contradicted", *["supported"] * 3, "unsupported"]
        await expect(page.locator("#workspace-address")).to_have_text("https://example.test/gw")
        await expect(page.locator("#agentstack-command")).to_have_text("agentstack add https://example.test/gw")

        await turn.locator(".claim", has_text="Net income").click()
        await expect(page.locator("#proof img")).not_to_have_js_property("naturalWidth", 0)
        await expect(page.locator("#proof rect").first).to_be_in_viewport()

        await page.goto(url + await turn.locator(".claim.contradicted").get_attribute("href"))
        await page.get_by_role("link", name="Whole answer").click()
        await expect(page.locator(".claim").first).to_have_css("cursor", "pointer")
        async with page.expect_download() as started:
            await page.get_by_role("link", name="Download audit record").click()
        audit = json.loads((await (await started.value).path()).read_bytes())
    assert (audit["model"], audit["report"]["answer"]) == (None, (SAMPLE / "draft.md").read_text())
    assert {source["name"]: source["sha256"] for source in audit["sources"]} == {
        name: hashlib.sha256((SAMPLE / name).read_bytes()).hexdigest()
        for name in ("revenue.csv", "note.md", "annual-report.pdf")
    }


async def test_claims_are_marked_as_they_stream_and_their_evidence_follows(gateway, model, page):
    gate = asyncio.Event()
    model.script(Reply([f"🚢 Here it is:\n\n- {REVENUE}\n- Gross margin", gate, MARGIN.removeprefix("Gross margin")]))
    await open_with_revenue(page, await gateway())
    await ask(page)
    await expect(page.locator("li .claim.supported .words")).to_have_text(REVENUE)
    await page.locator(".claim").click()
    await expect(page.locator("#panel")).to_contain_text("once the answer is complete")
    await expect(page.locator("#panel mark")).to_have_text("412.5")

    gate.set()
    await expect(page.locator("#proof td mark")).to_have_text("412.5")
    await expect(page.locator("li", has=page.locator(".claim.contradicted"))).to_have_text(
        MARGIN.replace("%", "%✕ Contradicted")
    )
    await page.locator(".claim.contradicted").click()
    await expect(page.locator("#proof .versus dd")).to_have_text(["43.2%", "42.3%"])


async def test_a_click_is_not_lost_to_the_words_that_arrive_during_it(gateway, model, page):
    gate = asyncio.Event()
    model.script(Reply([f"{REVENUE} Gross margin", gate, MARGIN.removeprefix("Gross margin")]))
    await open_with_revenue(page, await gateway())
    await ask(page)
    await page.locator(".claim").hover()
    await page.mouse.down()
    gate.set()
    await ended(page)
    await page.mouse.up()
    await expect(page.locator("#proof td mark")).to_have_text("412.5")
    await expect(page.locator(".claim")).to_have_count(2)


async def test_a_follow_up_keeps_the_dropped_file_without_sending_it_again(gateway, model, page):
    model.script(REVENUE)
    await page.goto(await gateway())
    for name, text in (("revenue.csv", (SAMPLE / "revenue.csv").read_text()), ("mistake.txt", "Unwanted.")):
        await page.evaluate(DROP, [name, text])
    await page.get_by_role("button", name="Remove mistake.txt").click()
    await ask(page, "First question?")
    await ended(page)
    async with page.expect_request("**/a2a") as sent:
        await ask(page, "And again?")
    await expect((await ended(page, 2)).locator(".claim.supported")).to_have_count(1)
    assert (await sent.value).post_data_json["params"]["message"]["parts"] == [{"kind": "text", "text": "And again?"}]
    assert "First question?" in prompt_text(model.requests[1])
    assert "Unwanted" not in prompt_text(model.requests[0])


async def test_stopping_ends_the_model_call_and_a_failure_is_never_shown_as_finished(gateway, model, page):
    model.script(Reply(f"{REVENUE} Gross margin", end="stall"), Reply(f"{REVENUE} Gross margin was 4", end="drop"))
    await open_with_revenue(page, await gateway())
    await page.evaluate(DROP, ["empty.txt", ""])
    await ask(page)
    await expect(page.locator(".claim")).to_have_count(1)
    await page.get_by_role("button", name="Stop").click()
    turn = await ended(page)
    await expect(turn.get_by_role("alert")).to_contain_text("Stopped")
    await expect(turn.locator(".steps")).to_contain_text("empty.txt could not be read")
    await model.hung_up.wait()

    await page.get_by_role("button", name="Ask", exact=True).click()
    turn = await ended(page, 2)
    await expect(turn.get_by_role("alert")).to_contain_text("model")
    await expect(page.get_by_role("textbox", name="Question")).to_have_value("How was 2025-Q2?")
    await page.goto(await turn.locator(".claim").evaluate("link => link.href"))
    await expect(page.locator(".alert")).to_contain_text("This answer is incomplete")


async def test_a_key_is_asked_for_once_and_kept_only_in_memory(gateway, page):
    await open_with_revenue(page, await gateway(auth={"keys": {"ana": "right-key"}}))
    await ask(page, "What was revenue in 2025-Q2?")
    await page.get_by_role("button", name="Cancel").click()
    await expect((await ended(page)).get_by_role("alert")).to_contain_text("only with an API key")

    await page.get_by_role("button", name="Ask", exact=True).click()
    await page.get_by_label("API key").fill("wrong-key")
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("That key was not accepted.")).to_be_visible()
    await page.get_by_label("API key").fill("right-key")
    await page.keyboard.press("Enter")
    await ended(page, 2)
    await ask(page, "What was revenue in 2025-Q1?")
    await expect((await ended(page, 3)).locator(".claim").first).to_contain_text("388.2")
    assert await page.evaluate("sessionStorage.length + localStorage.length") == 0
    assert "right-key" not in page.url + await page.content() + str(await page.context.cookies())


async def test_markup_in_sources_questions_and_answers_stays_text(gateway, model, page):
    tag = "<img src=x onerror=document.title=1>"
    sentence = f"The harbour sign reads {tag} and <script>document.title=1</script> in large letters."
    model.script(f"{sentence} Its revenue was 412.5 in 2025-Q2. [Link](http://outside.test/) <b>bold</b>")
    await page.goto(await gateway())
    await page.evaluate(DROP, [f"{tag}.txt", sentence])
    await page.evaluate(
        DROP, ["table.csv", f"quarter,revenue,<i>{{{{7*7}}}}</i>\n2025-Q2,412.5,{tag}\n2025-Q1,388.2,\n"]
    )
    await ask(page, f"What does {tag} say?")
    turn = await ended(page)
    foreign = page.locator("main").locator("img, script, b, i, a[href*=outside]")
    links = await turn.locator(".claim, .whole").evaluate_all("all => all.map(link => link.href)")
    for claim, shown in enumerate((sentence, "<i>{{7*7}}</i>")):
        await turn.locator(".claim").nth(claim).click()
        await expect(page.locator("#proof .exhibit")).to_contain_text(shown)
        await expect(foreign).to_have_count(0)
    for link in (*links[:2], links[-1]):
        await page.goto(link)
        await expect(page.locator("main")).to_contain_text(tag)
        await expect(foreign).to_have_count(0)


async def test_with_storing_off_a_phone_still_shows_the_quotation_by_keyboard(gateway, browser):
    async with watched_page(browser, **PHONE) as page:
        turn = await check_the_sample(page, await gateway(storage={"evidence": False}))
        claim = turn.locator(".claim.contradicted")
        await claim.press("Enter")
        await expect(page.locator("#panel")).to_contain_text("No stored evidence")
        await expect(page.locator("#panel mark")).to_have_text("42.3")
        await expect(page.locator("#panel .versus")).to_be_in_viewport()
        await expect(page.locator("#panel")).to_be_focused()
        assert await page.evaluate("document.documentElement.scrollWidth") == 375
        await page.keyboard.press("Escape")
        await expect(claim).to_be_focused()


async def test_what_cannot_be_sent_is_explained_and_nothing_typed_is_lost(gateway, page):
    await page.goto(await gateway(limits={"body_megabytes": 0.01}))
    await ask(page, " ")
    await expect(page.get_by_role("alert")).to_have_text("Type a question first.")
    await page.evaluate(DROP, ["large.txt", "x" * 20_000])
    await ask(page, "Kept?")
    await expect(page.get_by_role("alert")).to_contain_text("too large")
    await page.get_by_label("Check a draft").check()
    await page.get_by_label("Ask a question").check()
    await expect(page.get_by_role("textbox", name="Question")).to_have_value("Kept?")


async def test_evidence_opens_on_another_replica_after_the_first_is_gone(tmp_path, configured, page):
    async with Replica(tmp_path, **configured(log={"level": "debug"})) as first:
        turn = await check_the_sample(page, first.url)
        path = await turn.locator(".claim", has_text="Net income").get_attribute("href")
    await page.get_by_label("Ask a question").check()
    await ask(page)
    await expect((await ended(page, 2)).get_by_role("alert")).to_contain_text("could not be reached")

    async with Replica(tmp_path, **configured(log={"level": "debug"})) as second:
        await page.goto(f"{second.url}/{path}")
        await expect(page.locator(".statement")).to_have_text("Net income was $148.9 million in 2024.")
        await expect(page.locator("#proof img")).not_to_have_js_property("naturalWidth", 0)
    logs = json.dumps(first.logs() + second.logs())
    assert "/evidence/" in logs
    assert path.split("/")[1].partition("-")[2] not in logs


async def test_a_draft_gets_a_second_look_if_its_box_is_ticked(gateway, page, model):
    model.script(LOCATED)
    await page.goto(await gateway(second_look={"drafts": "doubts"}))
    await expect(page.get_by_label("Second look")).to_be_hidden()
    await page.get_by_label("Check a draft").check()
    crops = {"name": "crops.json", "mimeType": "application/json", "buffer": json.dumps(FIRM).encode()}
    await page.set_input_files("#picker", crops)
    await page.fill("#text", DOUBTED)
    await page.get_by_label("Second look").check()
    await page.click("#send")
    await page.locator(".claim.supported").click()
    await expect(page.locator("#proof")).to_contain_text("Located by a model: openai/scripted")
