"""A source: content, and the origin that a citation names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from gateway.domain.content import Content
from gateway.domain.derivation import Derivation
from gateway.domain.locator import Span

if TYPE_CHECKING:
    from gateway.domain.material import Data, File, Prose

Arguments = Mapping[str, Any]
Change = Literal["added", "removed", "reworded from", "reworded to"]


@dataclass(frozen=True, slots=True)
class WidgetId:
    backend: str
    widget_id: str
    # Only a widget that is on a dashboard has one.
    uuid: str | None = None


@dataclass(frozen=True, slots=True)
class Match:
    """The widget that shows the same data as a tool."""

    widget: WidgetId
    name: str
    description: str = ""


@dataclass(frozen=True, slots=True)
class Origin:
    kind: Literal["file", "web", "widget", "tool", "artifact", "query"]
    # The file's, widget's or tool's name.
    name: str
    description: str = ""
    # The arguments that a widget or tool was read with. They label all of its content.
    params: Arguments = field(default_factory=dict)
    widget: WidgetId | None = None
    # Which file, where one widget holds several.
    filename: str | None = None
    match: Match | None = None
    # The address of a public page. A signed link is never kept here.
    url: str | None = None
    # False where a backend asks not to be cited: claims are checked against it, but it gets no citation.
    citable: bool = True
    read_at: datetime | None = None
    # The library that a file was found in, where the user did not bring it.
    library: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Source:
    # Unique within one answer.
    id: str
    origin: Origin
    content: Content
    # What was read: for a link, the file behind it. None for a query's result.
    original: "File | Prose | Data | None" = field(default=None, repr=False)
    # For a query's result: how it was made.
    derivation: Derivation | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True, eq=False)
class Excerpt:
    """The part of a source that the model is shown under one pointer: a stretch of text, or rows of a table."""

    source: Source
    # As the model reads it.
    text: str
    span: Span | None = None
    table: int | None = None
    # The rows shown, where they are not the whole table.
    rows: tuple[int, ...] | None = None
    # How it stands to another document, where two were compared.
    change: Change | None = None


def pointer(index: int) -> str:
    """The label by which the model points to the excerpt at `index` among those that it was shown."""
    return f"S{index + 1}"
