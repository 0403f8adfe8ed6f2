"""A folder of invented companies' filings, and its index."""

from tests.support.files import xlsx
from tests.support.pdfs import drawn
from tests.support.service import run_command

# In millions of dollars, in 2024. Each year before, it was 50 less.
REVENUES = {"Wexcombe Labs": 815.3, "Wexcombe Mining": 462.7, "Harrowgate Foods": 1290.4, "Tindall Freight": 377.9}
CALL = """Harrowgate Foods Inc. Q2 2025 Earnings Call

Operator: Welcome to the call.

Mira Voss: Our new bakery in Leeds opened in May, and it is running at full capacity.
"""


def revenue(company, year):
    return f"{REVENUES[company] - 50 * (2024 - year):,.1f}"


def annual_report(company, year, figure=None):
    def cover(canvas):
        lines = ["FORM 10-K", f"For the fiscal year ended December 31, {year}", f"{company} Inc."]
        for at, line in enumerate([*lines, "(Exact name of registrant as specified in its charter)"]):
            canvas.drawString(72, 740 - 20 * at, line)

    def results(canvas):
        canvas.drawString(72, 740, f"Revenue was ${figure or revenue(company, year)} million in {year}.")
        canvas.drawString(72, 700, "The main risk is our dependence on a single supplier of glassware.")

    return drawn(cover, results)


def stocked(folder):
    """Only their covers say whose the reports are."""
    folder.mkdir()
    for company in REVENUES:
        for year in (2023, 2024):
            (folder / report_name(company, year)).write_bytes(annual_report(company, year))
    (folder / "calls").mkdir()
    (folder / "calls/latest.txt").write_text(CALL)
    rows = [["USD millions", "2024", "2025"], ["Capital expenditure", 41.6, 58.2]]
    (folder / "Tindall").mkdir()
    (folder / "Tindall/model.xlsx").write_bytes(xlsx({"Plan": rows}))
    return folder


def report_name(company, year):
    return f"{list(REVENUES).index(company)}{year % 10}.pdf"


async def indexed(*libraries):
    """Returns what the command printed: its summary and its progress."""
    status, out, err = await run_command("index", libraries=libraries)
    assert status == 0, err
    return out, err
