import io

import aiohttp
import lxml.html
import pytest
from PIL import Image
from playwright.async_api import expect

from gateway.service.pages.views import original_link
from tests.support.browser import PHONE, watched_page

COMPUTED, CONTRADICTED, IN_PDF, ON_WEB, UNTRACED, WITHHELD, FROM_TOOL = range(1, 8)


async def get(url):
    async with aiohttp.request("GET", url) as response:
        await response.read()
    return response


async def read(url, status=200):
    response = await get(url)
    assert response.status == status
    return lxml.html.fromstring(await response.text())


def texts(tree, path):
    return [" ".join(node.text_content().split()) for node in tree.xpath(path)]


def words(tree):
    return texts(tree, "//body")[0]


async def test_a_computed_claim_shows_its_working_and_its_cells_among_their_rows(frozen):
    shown = await read(f"{await frozen()}/{COMPUTED}")
    assert texts(shown, "//*[contains(@class, 'badge')]") == ["=Computed"]
    assert "Revenue grew 6.3% in 2025-Q2." in words(shown)
    assert "412.5 / 388.2 - 1 = 6.26%" in words(shown)
    assert texts(shown, "//thead//th")[1:3] == ["quarter", "revenue_musd"]
    assert texts(shown, "//tbody/tr/td[1]") == ["2024-Q3", "2024-Q4", "2025-Q1", "2025-Q2"]
    assert texts(shown, "//tbody/tr/td[2]/mark") == texts(shown, "//mark") == ["388.2", "412.5"]


async def test_a_widget_and_a_tool_are_named_with_their_arguments_and_time(frozen):
    link = await frozen()
    widget, tool = await read(f"{link}/{COMPUTED}"), await read(f"{link}/{FROM_TOOL}")
    assert texts(widget, "//h3") + texts(tool, "//h3") == ["Quarterly revenue", "Fleet*"]
    assert texts(widget, "//dl[@class='facts']//dd") == ["QLM", "[1, 2]", "14 July 2025, 09:30 UTC"]
    assert texts(tool, "//dl[@class='facts']//dd") == ["get_fleet", "2024", "14 July 2025, 09:30 UTC"]


async def test_a_warning_sets_the_claims_value_beside_the_sources(frozen):
    link = await frozen()
    expected = {CONTRADICTED: ["43.2%", "42.3%"], UNTRACED: ["31%", "Not found"], WITHHELD: ["Withheld", "14"]}
    for number, values in expected.items():
        assert texts(await read(f"{link}/{number}"), "//dl[@class='versus']//dd") == values


async def test_a_passage_stands_in_its_context_and_links_to_the_original(frozen):
    shown = await read(f"{await frozen()}/{ON_WEB}")
    assert texts(shown, "//blockquote/mark") == ["Management expects full-year 2025 revenue of $1.65 billion."]
    assert "A second assembly hall" in texts(shown, "//blockquote")[0]
    assert shown.xpath("//a[starts-with(@href, 'http')]/@href") == [
        "https://research.example/quillon?id=7#:~:text="
        "Management%20expects%20full%2Dyear%202025%20revenue%20of%20%241.65%20billion."
    ]


@pytest.mark.parametrize(
    ("url", "quote", "pages", "link"),
    [
        (
            "http://x.test/",
            "a b c d e f g h i j k, l",
            [],
            "http://x.test/#:~:text=a%20b%20c%20d%20e,h%20i%20j%20k%2C%20l",
        ),
        ("http://x.test/", "Heading\nR&D", [], "http://x.test/#:~:text=Heading,R%26D"),
        ("http://x.test/a.pdf", "5", [{"number": 46}], "http://x.test/a.pdf#page=46"),
        ("javascript:f()", "5", [], None),
    ],
)
def test_the_original_opens_at_the_cited_place(url, quote, pages, link):
    assert original_link(url, {"quotes": [{"text": quote}], "pages": pages}) == link


async def test_the_whole_answer_links_each_claim_and_says_what_went_wrong(frozen):
    shown = await read(await frozen())
    verdicts = [node.get("class").split()[1] for node in shown.find_class("claim")]
    assert verdicts == ["computed", "contradicted", "supported", "partial", "unsupported", "contradicted", "supported"]
    for said in ("How did Quillon Marine do?", "openai/scripted", "The model broke off.", "minutes.docx could not"):
        assert said in words(shown)
    assert "(claim withheld)" in words(shown)
    assert "77" not in words(shown).split("Sources read")[0]


async def test_the_audit_record_has_the_report_the_model_the_time_and_each_hash(frozen):
    response = await get(f"{await frozen()}/audit.json")
    audit = await response.json()
    assert response.headers["Content-Disposition"].startswith("attachment")
    assert list(audit)[:4] + list(audit)[6:] == [
        "version",
        "created_at",
        "question",
        "model",
        "failure",
        "report",
        "sources",
    ]
    assert (audit["gateway_version"], audit["prompt_version"]) == (None, None)
    assert (audit["model"], len(audit["report"]["claims"])) == ("openai/scripted", 7)
    assert {source["id"] for source in audit["sources"] if len(source["sha256"]) == 64} == {
        evidence["source"] for claim in audit["report"]["claims"] for evidence in claim["evidence"]
    }


async def test_the_linked_source_comes_first(frozen):
    link = await frozen(lambda record: record["exhibits"][0].extend(record["exhibits"][ON_WEB - 1]))
    assert texts(await read(f"{link}/1"), "//h3") == ["Quarterly revenue", "Analyst note"]
    assert texts(await read(f"{link}/1?source=3"), "//h3") == ["Analyst note", "Quarterly revenue"]


async def test_every_address_is_kept_from_caches_referrers_and_search_engines(frozen):
    link = await frozen()
    for suffix in ("", "/1", "/audit.json", "/source/2/page/2.png", "/99"):
        headers = (await get(link + suffix)).headers
        assert (headers["Cache-Control"], headers["Referrer-Policy"]) == ("no-store", "no-referrer")
        assert "noindex" in headers["X-Robots-Tag"]
        assert headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert "unsafe" not in headers["Content-Security-Policy"]


async def test_a_link_that_shows_nothing_says_why(frozen):
    link = await frozen()
    for wrong in (
        link.replace("3b9aca000", "b9aca00"),
        link[:-1],
        link[:-1] + "2",
        f"{link}/0",
        f"{link}/8",
        f"{link}/1/x",
        f"{link}/{'9' * 5000}",
    ):
        assert "not saved yet" in words(await read(wrong, 404))
    expired = await read(link.replace("3b9aca000", "65920080"), 410)
    assert "has expired" in words(expired)
    assert "1 January 2024" in words(expired)
    assert "download" not in words(expired)


async def test_a_link_says_that_storing_is_off(frozen):
    assert "turned off" in words(await read(await frozen(storage={"evidence": False})))


async def test_a_record_of_a_later_release_is_not_guessed_at(frozen):
    assert "later release" in words(await read(await frozen(lambda record: record.update(version=2)), 503))


async def test_a_link_says_that_the_database_is_down(gateway, unused_tcp_port):
    url = await gateway(storage={"url": f"postgresql://nobody@127.0.0.1:{unused_tcp_port}/none"})
    assert "database is unavailable" in words(await read(f"{url}/evidence/3b9aca000-{'a' * 24}/1", 503))


async def test_a_missing_picture_leaves_the_passage(frozen):
    link = await frozen(lambda record: record["exhibits"][IN_PDF - 1][0]["pages"][0].update(number=9))
    shown = await read(f"{link}/{IN_PDF}")
    assert "Page 9 could not be drawn" in words(shown)
    assert texts(shown, "//blockquote/mark") == ["148.9"]


async def test_the_box_on_a_pdf_page_lies_around_the_words_and_in_view(frozen, browser):
    link = await frozen()
    for device in ({}, PHONE):
        async with watched_page(browser, **device) as page:
            await page.goto(f"{link}/{IN_PDF}")
            await page.locator(".picture").scroll_into_view_if_needed()
            await expect(page.locator("rect")).to_be_in_viewport(ratio=0.99)
            box, picture = await page.locator("rect").bounding_box(), await page.locator(".paper img").bounding_box()
            png = await page.request.get(await page.locator(".paper img").evaluate("image => image.src"))
            image = Image.open(io.BytesIO(await png.body())).convert("L")
        scale = image.width / picture["width"]
        left, top = (box["x"] - picture["x"]) * scale, (box["y"] - picture["y"]) * scale
        inside = image.crop((left, top, left + box["width"] * scale, top + box["height"] * scale))
        x0, y0, x1, y1 = inside.point(lambda shade: 255 * (shade < 128)).getbbox()
        assert 0 < x0 < x1 < inside.width
        assert 0 < y0 < y1 < inside.height
        assert x1 - x0 > 0.7 * inside.width


async def test_the_pages_work_by_keyboard_on_a_phone_and_in_the_dark(frozen, browser):
    link = await frozen()
    backgrounds = set()
    for scheme in ("light", "dark"):
        async with watched_page(browser, color_scheme=scheme, **PHONE) as page:
            await page.goto(link)
            backgrounds.add(await page.evaluate("getComputedStyle(document.body).backgroundColor"))
            strokes = await page.eval_on_selector_all(
                ".claim .words", "all => all.map(words => getComputedStyle(words).textDecorationStyle)"
            )
            assert len(set(strokes)) == 5
            assert await page.evaluate("document.documentElement.scrollWidth") == 375
            for key in (*["Tab"] * 6, "Enter"):
                await page.keyboard.press(key)
            await expect(page.get_by_role("heading", level=1)).to_have_text("Claim 1 of 7")
            assert await page.evaluate("document.documentElement.scrollWidth") == 375
    assert len(backgrounds) == 2
