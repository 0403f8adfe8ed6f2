"""The JSON in which an answer's evidence is stored.

Every later release must open what this one wrote. So a field may be added if readers can do without it, and any
other change needs a new `VERSION` and a conversion in `decode`. Words and numbering are stored as they were shown.
"""

from typing import Any, Literal, NotRequired, TypedDict

from gateway.bulk import dump_any_json, load_any_json
from gateway.domain.errors import GatewayError

VERSION = 1

Role = Literal["value", "operand", "conflict", "candidate"]


class NewerFormat(GatewayError):
    """A later release wrote the record, as happens during a rolling upgrade."""


class SavedSource(TypedDict):
    id: str
    name: str
    kind: str
    arguments: dict[str, Any]
    # The tool's own name where `name` is its matching widget's, or the widget's where `name` is one of its files.
    via: str | None
    url: str | None
    read_at: str | None
    sha256: str


class Quote(TypedDict):
    text: str
    place: str
    role: Role


class Column(TypedDict):
    # From 1. A jump in the numbers is where columns, or rows, were left out.
    number: int
    label: str


class Row(TypedDict):
    number: int
    cells: list[str]


class CellMark(TypedDict):
    # By `Row.number` and `Column.number`.
    row: int
    column: int
    role: Role


class Grid(TypedDict):
    title: str
    sheet: str | None
    columns: list[Column]
    rows: list[Row]
    marks: list[CellMark]
    # Whether these are all of the table's rows and columns.
    whole: bool


class Run(TypedDict):
    text: str
    # None for the context around what is cited.
    role: Role | None


class Passage(TypedDict):
    runs: list[Run]


class BoxMark(TypedDict):
    x0: float
    top: float
    x1: float
    bottom: float
    role: Role


class Page(TypedDict):
    # In the original file, from 1. The page itself is stored beside the record, as a PDF of one page.
    number: int
    boxes: list[BoxMark]


class Exhibit(TypedDict):
    """What one source shows about one claim."""

    # An index into `Saved.sources`.
    source: int
    quotes: list[Quote]
    grids: list[Grid]
    passages: list[Passage]
    pages: list[Page]


class Saved(TypedDict):
    version: int
    # Times are ISO 8601, in UTC.
    created_at: str
    expires_at: str
    question: str
    model: str | None
    # The first release stored neither.
    gateway_version: NotRequired[str]
    prompt_version: NotRequired[str | None]
    # Why the answer is incomplete, if it is.
    failure: str | None
    # The public report, without the evidence of sources that ask not to be cited.
    report: dict[str, Any]
    sources: list[SavedSource]
    # One list for each of the report's claims.
    exhibits: list[list[Exhibit]]


def encode(saved: Saved) -> bytes:
    return dump_any_json(saved)


async def decode(body: bytes) -> Saved:
    saved: Saved = await load_any_json(body)
    if saved["version"] > VERSION:
        raise NewerFormat
    return saved
