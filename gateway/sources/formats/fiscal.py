"""The fiscal period that an SEC filing states on its cover, which gives the filer's names for years and quarters."""

import re
from collections.abc import Mapping, Sequence

from gateway.domain.content import Table, cell_text

_FIELDS = ("DocumentFiscalPeriodFocus", "DocumentFiscalYearFocus", "DocumentPeriodEndDate")
_COVER_ROWS = 80


def fiscal_period(part: object, year: object, end: object) -> str:
    """As `Content.fiscal_period` has it. `part` is FY or a quarter."""
    if not (re.fullmatch(r"FY|Q[1-4]", str(part)) and re.fullmatch(r"\d{4}", str(year)) and end):
        return ""
    return f"{'' if part == 'FY' else part} fiscal {year} ended {str(end)[:40]}".strip()


def of_fields(fields: Mapping[str, str]) -> str:
    return fiscal_period(*map(fields.get, _FIELDS))


def of_cover(tables: Sequence[Table]) -> str:
    """From the first sheet or page of the statements as the SEC renders them."""
    rows = (row for table in tables[:1] for row in table.rows[:_COVER_ROWS] if len(row) > 1)
    return of_fields({cell_text(row[0]).replace(" ", ""): cell_text(row[1]).strip() for row in rows})
