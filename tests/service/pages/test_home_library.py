from playwright.async_api import expect

from tests.service.pages.home import ask, ended
from tests.support.library import annual_report, indexed


async def test_the_home_page_answers_from_a_library_with_nothing_attached(gateway, page, tmp_path):
    (tmp_path / "filings").mkdir()
    (tmp_path / "filings/report.pdf").write_bytes(annual_report("Wexcombe Labs", 2024))
    library = {"name": "Filings", "path": str(tmp_path / "filings"), "index": str(tmp_path / "index")}
    await indexed(library)
    await page.goto(await gateway(libraries=[library]))
    await expect(page.get_by_placeholder("Ask about the library")).to_be_visible()
    await ask(page, "What was Wexcombe's revenue in 2024?")
    await (await ended(page)).locator(".claim.supported", has_text="815.3").click()
    await expect(page.locator("#panel")).to_contain_text("report.pdf")
