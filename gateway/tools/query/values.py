"""The values of a query's result, each with the cells that it came from."""

from collections.abc import Sequence

from gateway.domain.content import Cell, Table, cell_text
from gateway.domain.derivation import Value
from gateway.domain.locator import column_letters

# An aggregate over more cells than this names their range, and cites the two ends of it.
MOST_CITED = 20


def copied(table: Table, row: int, column: int) -> Value:
    return Value(table.rows[row][column], ((row, column),))


def written(table: Table, number: float, unit: str = "") -> Cell:
    """A computed number in the table's own notation, without the noise of binary arithmetic."""
    number = float(f"{number:.15g}") if number else 0.0
    number = round(number, 6) if abs(number) >= 0.01 else float(f"{number:.6g}")
    if not unit:
        return number
    digits = cell_text(abs(number)).replace(".", "," if table.decimal_comma else ".")
    sign = "-" if number < 0 else ""
    if unit in ("%", "x", "×"):
        return f"{sign}{digits}{unit}"
    return f"{sign}{digits} {unit}" if unit.isalpha() else f"{sign}{unit}{digits}"


def change(table: Table, column: int, rows: tuple[int, int], result: Cell, *, percent: bool, below_zero: bool) -> Value:
    """`rows` are the later and the earlier row, and `below_zero` tells of the earlier value."""
    new, old = (cell_text(table.rows[row][column]).strip() for row in rows)
    formula = f"{new} - ({old})" if old.startswith("-") else f"{new} - {old}"
    if percent:
        formula = f"({formula}) / |{old}|" if below_zero else f"{new} / {old} - 1"
    return Value(result, tuple((row, column) for row in rows), f"{formula} = {cell_text(result)}")


def spelled_out(function: str, operands: Sequence[Value], result: Cell) -> Value:
    terms = [cell_text(operand.cell).strip() for operand in operands]
    formula = {
        "sum": " + ".join(terms),
        "average": f"({' + '.join(terms)}) / {len(terms)}",
        "median": f"median of {'; '.join(terms)}",
        "count": "count of the cited rows",
    }[function]
    origins = tuple(dict.fromkeys(origin for operand in operands for origin in operand.origins))
    return Value(result, origins, f"{formula} = {cell_text(result)}")


def over_range(
    table: Table, label: str, column: int, rows: tuple[int, int], count: int, total: Cell, result: Cell
) -> Value:
    """`count` rows gave the result and add up to `total`, and `rows` are the first and the last of them."""
    first, last = (row + 1 for row in rows)
    letters = column_letters(column)
    place = f"rows {first:,} to {last:,}" if table.sheet is None else f"{table.sheet}!{letters}{first}:{letters}{last}"
    cells = f"{count:,} cells" + ("" if total is None else f", sum {cell_text(total)}")
    extent = f"{place} ({cells})" if count == last - first + 1 else f"some of {place} ({cells})"
    return Value(result, tuple((row, column) for row in rows), f"{label} over {extent} = {cell_text(result)}")
