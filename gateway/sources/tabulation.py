"""A table's rows as the model reads them."""

from collections.abc import Iterable, Sequence

from gateway.domain.content import Cell, Table, cell_text


def caption(table: Table) -> str:
    """The lines above the rows: sheet, title and column labels."""
    lines = [f"Sheet: {table.sheet}" if table.sheet else "", table.title, line(table.labels)]
    return "\n".join(each for each in lines if each.strip("|"))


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
