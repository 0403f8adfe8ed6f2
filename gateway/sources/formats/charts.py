"""The data of an Office chart, from the copy that the chart keeps of it."""

from datetime import date, timedelta
from typing import Any

from gateway.domain.content import cell_text
from gateway.sources import limits
from gateway.sources.formats.number_formats import Style, style

_DAY_ZERO = date(1899, 12, 30)


def chart_grid(chart: Any) -> tuple[str, list[list[str]]]:
    """Its titles, and a row for each category under a header that names each series."""
    titles = (
        "".join(title.xpath(".//*[local-name()='t' or local-name()='v']/text()")) for title in chart.xpath(".//c:title")
    )
    columns: list[dict[str, str]] = []
    names = [""]
    for series in chart.xpath(".//c:ser"):
        labels = _points(series, "c:cat") or _points(series, "c:xVal")
        values = _points(series, "c:val") or _points(series, "c:yVal")
        names.append(" ".join(series.xpath("./c:tx//c:v/text()")))
        columns.append({f"{at} {labels.get(at, '')}": value for at, value in values.items()})
    keys = sorted({key for column in columns for key in column}, key=lambda key: int(key.partition(" ")[0]))
    limits.check_cells(len(keys) * len(names))
    rows = [[key.partition(" ")[2], *(column.get(key, "") for column in columns)] for key in keys]
    return ", ".join(filter(None, titles)), [names, *rows] if rows else []


def _points(series: Any, part: str) -> dict[int, str]:
    """By their index. A category of several levels is named from the outermost, which is given where it changes."""
    code = "".join(series.xpath(f"./{part}//c:formatCode/text()")[:1])
    levels = [
        {int(point.get("idx")): _shown("".join(point.itertext()).strip(), code) for point in level if point.get("idx")}
        for level in series.xpath(f"./{part}//*[c:pt]")
    ]
    inner, *outer = levels or [{}]
    return {
        at: " ".join(
            [*(level.get(max((key for key in level if key <= at), default=at), "") for level in outer[::-1]), text]
        )
        for at, text in inner.items()
    }


def _shown(text: str, code: str) -> str:
    try:
        number = float(text)
        if "yy" in code.lower():
            return str(_DAY_ZERO + timedelta(int(number)))
    except (ValueError, OverflowError):
        return text
    return cell_text((style(code) or Style()).shown(number))
