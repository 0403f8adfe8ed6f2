"""Results of widgets and tools that look like data, but must not become evidence."""

import re
from collections.abc import Iterator
from typing import Any

from gateway.domain.content import cell_text
from gateway.domain.errors import Unreadable
from gateway.domain.material import Data, Material, Prose
from gateway.domain.source import Source
from gateway.rendering import shorten

ERROR_KEYS = ("error", "errors", "error_type", "error_message", "error message", "iserror")
# How a tool's text opens when it is an error.
ERROR_TEXT = re.compile(
    r"\W*(?:\w*(?:error|exception)\s*(?::|[-–—] )|(?:error|http|http error) [45]\d\d\b|error (?:while |[a-z]+ing\b)"
    r"|an? (?:\w+ )?error (?:has )?occurred|(?:failed|unable) to |traceback \(most recent"
    r"|no (?:data|results?|records?) (?:was |were |is )?(?:found|available|returned)\b[^\n]{0,120}\Z"
    r"|rate limit (?:exceeded|reached)|too many requests|(?:invalid|missing) api[ _]?key|(?:request )?timed out)",
    re.IGNORECASE,
)
# Parameters and columns that say whose data it is. Those in one group stand for each other.
IDENTITIES = (
    ("symbol", "ticker", "symbols", "tickers", "tickersymbol", "stocksymbol", "stockticker"),
    ("isin",),
    ("cusip",),
    ("year", "fiscalyear"),
)
# The keys under which an API describes its response.
ENVELOPES = ("meta", "metadata")


def reported(message: str) -> str:
    """Someone else's error as a cause, without the queries of its addresses, which may be signatures or keys."""
    message = shorten(re.sub(r"\?[\w%.-]+=[^\s'\"]*", "", message[:2000]), 300).rstrip(".")
    return f"it reported an error ({message})" if message else "it reported an error"


def refuse_error(material: Material) -> None:
    """Raise Unreadable for an error that a backend or tool sent as if it had succeeded."""
    if material.origin.kind not in ("widget", "tool"):
        return
    match material.payload:
        case Prose(text) if material.origin.kind == "tool" and ERROR_TEXT.match(text):
            raise Unreadable(reported(text))
        case Data(dict() as value) | Data([dict() as value]) if message := _error_in(value):
            raise Unreadable(reported(message))


def _error_in(value: dict[str, Any]) -> str | None:
    fields = {str(key).lower(): inner for key, inner in value.items()}
    if any(_holds_data(inner) for key, inner in fields.items() if key not in (*ERROR_KEYS, "content")):
        return None
    # A number under "error" is a measurement, such as a tracking error.
    errors = [fields[key] for key in ERROR_KEYS if fields.get(key) and type(fields[key]) not in (int, float)]
    if not (errors or _has_failed(fields) or fields.keys() == {"detail"}):
        return None
    return str(fields.get("message") or fields.get("detail") or fields.get("content") or next(iter(errors), "no cause"))


def _holds_data(value: Any) -> bool:
    """A list of words beside an error is advice, such as the tickers to try."""
    return isinstance(value, list) and not all(isinstance(each, str) for each in value)


def _has_failed(fields: dict[str, Any]) -> bool:
    codes = (fields.get(key) for key in ("status", "status_code", "statuscode", "code"))
    is_http_error = bool(fields.keys() & {"message", "detail"}) and any(code in range(400, 600) for code in codes)
    return (
        is_http_error or fields.get("status") == "error" or any(fields.get(key) is False for key in ("success", "ok"))
    )


def refuse_mismatch(source: Source) -> None:
    """Raise Unreadable if every row belongs to one company or year, and it is not the one that was asked for."""
    for name, requested in source.origin.params.items():
        group = next((group for group in IDENTITIES if _letters(name) in group), None)
        if group is None or requested in (None, "", []):
            continue
        asked = [str(each) for each in requested] if isinstance(requested, list) else str(requested).split(",")
        for found in _identities(source, group):
            if len(found := found - {""}) == 1 and not any(_parts(each) & _parts(*found) for each in asked):
                raise Unreadable(f"its rows are for {name} {shorten(found.pop(), 40)}, not {', '.join(asked)} as asked")


def _identities(source: Source, group: tuple[str, ...]) -> Iterator[set[str]]:
    """Whose rows they are, as each table's first such column says, and as any field around the rows does."""
    for table in source.content.tables:
        column = next((index for index, label in enumerate(table.labels) if _letters(label) in group), None)
        if column is not None:
            yield {cell_text(row[column]) for row in table.rows[table.body :]}
    match source.original:
        case Data(dict() as value):
            for fields in (value, *(inner for key, inner in value.items() if _letters(key) in ENVELOPES)):
                for key, inner in fields.items() if isinstance(fields, dict) else ():
                    if isinstance(inner, str | int) and _letters(key) in group:
                        yield {cell_text(inner)}


def _letters(name: str) -> str:
    return re.sub(r"[^a-z]+", "", name.lower())


def _parts(identifier: str) -> set[str]:
    """What two spellings of one identifier share: BRK.B and BRK-B, NASDAQ:MSFT and MSFT.O, FY2024 and 2024."""
    return set(re.findall(r"[A-Z]+|\d+", identifier.upper().rpartition(":")[2].partition(".")[0]))
