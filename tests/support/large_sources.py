"""Invented sources that are too large for a model's context, read as the product reads them."""

import io
import random
from contextlib import aclosing
from datetime import date, timedelta

from reportlab.pdfgen.canvas import Canvas

from gateway.domain.material import Data, File, Material, Prose
from gateway.domain.source import Origin
from gateway.settings import FetchSettings
from gateway.sources.fetch import Fetcher
from gateway.sources.reader import Reader

FILLER = "The board met as planned and reviewed the usual matters with care, as it does in every period."
STATEMENTS = {
    "Consolidated Statements of Operations": [
        "Net sales", "Cost of sales", "Gross profit", "Selling and administrative", "Operating income",
        "Interest expense", "Income before taxes", "Income taxes", "Net income", "Diluted per share",
    ],
    "Consolidated Balance Sheets": [
        "Cash and cash equivalents", "Accounts receivable", "Inventories", "Total current assets", "Goodwill",
        "Total assets", "Accounts payable", "Total current liabilities", "Total liabilities", "Total equity",
    ],
    "Consolidated Statements of Cash Flows": [
        "Depreciation", "Other adjustments", "Cash from operating activities", "Purchases of property and equipment",
        "Cash used in investing activities", "Proceeds from debt", "Dividends paid",
        "Cash used in financing activities", "Cash at beginning of year", "Cash at end of year",
    ],
}  # fmt: skip


async def read(value, name="table.csv", **origin):
    """Bytes are a file, a string is text, and anything else is JSON."""
    payload = File(value, name) if isinstance(value, bytes) else Prose(value) if isinstance(value, str) else Data(value)
    async with aclosing(Fetcher(FetchSettings())) as fetcher, aclosing(Reader(fetcher)) as reader:
        return await reader.read(Material(name, Origin("file", name, **origin), payload))


def prices(days, crash=None):
    """Daily records from 1750 on. The close moves by under 2% a day, but falls by 23% in the row `crash`."""
    chance, close, records = random.Random(days), 100.0, []
    for row in range(days):
        drift = chance.uniform(-0.01, 0.01) + (0.005 if close < 100 else -0.005)
        close = round(close * (0.77 if row == crash else 1 + drift), 2)
        day = date(1750, 1, 1) + timedelta(row)
        records.append({"date": day.isoformat(), "close": close, "volume": chance.randrange(10**5, 10**7)})
    return records


def filing(pages, said):
    """A PDF of filler, with the sentence `said[page]` on some pages, and the three statements on its last three."""
    file = io.BytesIO()
    canvas, chance = Canvas(file, invariant=True), random.Random(pages)
    for page in range(1, pages - len(STATEMENTS) + 1):
        for line in range(30):
            canvas.drawString(40, 780 - 16 * line, said[page] if line == 15 and page in said else FILLER)
        canvas.showPage()
    for title, lines in STATEMENTS.items():
        canvas.drawString(40, 780, title)
        canvas.drawString(40, 764, "(In millions)")
        rows = [["", "2024", "2023"], *([line, *(f"{chance.randrange(1000, 9999):,}" for _ in "ab")] for line in lines)]
        for number, (label, *cells) in enumerate(rows):
            canvas.drawString(40, 740 - 16 * number, label)
            for column, cell in enumerate(cells):
                canvas.drawRightString(400 + 80 * column, 740 - 16 * number, cell)
        canvas.showPage()
    canvas.save()
    return file.getvalue()
