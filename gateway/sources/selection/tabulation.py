"""A table's rows as the model reads them."""

from collections import Counter
from collections.abc import Iterable, Sequence

from gateway.domain.content import Cell, Table, cell_text
from gateway.domain.source import Source


def caption(table: Table) -> str:
    return "\n".join(each for each in (table.title, line(table.labels)) if each.strip("|"))


def line(cells: Sequence[Cell]) -> str:
    texts = [cell if type(cell) is str else cell_text(cell) for cell in cells]
    joined = "|".join(texts)
    if joined.count("|") < len(texts) and joined.isprintable():
        return joined
    return "|".join(" ".join(text.split()).replace("|", "\\|") for text in texts)


def lines(table: Table, rows: Iterable[int]) -> list[str]:
    return [text for row in rows if (text := line(table.rows[row])).strip("|")]


def whole(table: Table) -> str:
    return "\n".join([caption(table), *lines(table, range(table.body, len(table.rows)))]).strip()


def cell_count(table: Table) -> int:
    return (len(table.rows) - table.body) * max(len(table.labels), 1)


def column_names(table: Table) -> list[str]:
    """A distinct name for each column, by which a model can ask for it."""
    width = len(table.rows[0]) if table.rows else len(table.labels)
    labels = [" ".join(label.split()) for label in table.labels] + [""] * (width - len(table.labels))
    uses = Counter(label.casefold() for label in labels)
    return [
        label
        if label and uses[label.casefold()] == 1
        else f"{label} (column {number})"
        if label
        else f"column {number}"
        for number, label in enumerate(labels, 1)
    ]


def table_name(source: Source, index: int | None) -> str:
    """A source's name and arguments, and which of its tables is meant if it has several."""
    origin, content = source.origin, source.content
    arguments = ", ".join(f"{name}: {value}" for name, value in origin.params.items())
    name = (origin.filename or origin.name) + (f" ({arguments})" if arguments else "")
    if index is None or len(content.tables) == 1:
        return name
    table = content.tables[index]
    if table.sheet is not None:
        return f"{name}, sheet {table.sheet}"
    if content.pages and table.extent:
        return f"{name}, {content.page_name(content.page_at(table.extent.start))}"
    return f"{name}, table {index + 1}"
