"""What the model is shown of a table that does not fit: a description, and the rows that bear most on the query."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise, zip_longest

import polars as pl

from gateway.domain.content import cell_text
from gateway.domain.source import Excerpt, Source
from gateway.sources import series
from gateway.sources.frame import Column, Frame, frame_of
from gateway.sources.selection import financials, tabulation
from gateway.sources.selection.index import keywords, stems
from gateway.sources.selection.tokens import overhead, tokens

# A middling table shows as many rows as fit. Of a larger one, more than a few would tell the model nothing further.
_MIDDLING_ROWS = 1000
_MOST_ROWS = 150
# Column labels take up at most one part in this many of the budget, or else this few tokens.
_LABELS_SHARE = 12
_FEW_LABELS = 60
_MOST_VALUES = 8
_LONGEST_VALUE = 40
_LONGEST_NAME = 6
_GAP = "…"
_PRICE = re.compile(r"close|price|last|nav|value", re.IGNORECASE)


def overview(query: str, source: Source, index: int, budget_tokens: int) -> Excerpt | None:
    """None if not even a line of column labels fits."""
    frame = frame_of(source.content, index)
    table, height = frame.table, frame.data.height
    left = budget_tokens - overhead(source)
    columns = _columns(query, frame, left // _LABELS_SHARE)
    labels = tabulation.line([column.name for column in columns])
    wide = f", in {len(columns)} of {len(frame.columns):,} columns" if len(columns) < len(frame.columns) else ""
    heading = [f"Only some of this table's {height:,} rows are shown{wide}; {_GAP} marks a gap.", table.title]
    if (left := left - tokens("\n".join([*heading, labels, _GAP]))) < 0:
        return None
    described = _within(left // 2, ((column.index, _describe(frame, column)) for column in columns))
    left -= sum(tokens(line) + 1 for line in described.values())
    relevant = list(dict.fromkeys(_relevant(query, frame)))[: height if height <= _MIDDLING_ROWS else _MOST_ROWS]
    cells = ((row, [table.rows[row][column.index] for column in columns]) for row in relevant)
    lines = _within(left, ((row, f"{_GAP}\n{tabulation.line(each)}") for row, each in cells))
    rows = sorted(lines)
    body = [lines[row][2 * (row == above + 1) :] for above, row in pairwise([table.body - 1, *rows])]
    end = "" if len(table.rows) - 1 in lines else _GAP
    text = "\n".join(filter(None, [*heading, *described.values(), labels, *body, end]))
    return Excerpt(source, text, table=index, rows=tuple(rows))


def _within(budget_tokens: int, lines: Iterable[tuple[int, str]]) -> dict[int, str]:
    """Each line in turn that the budget still allows."""
    kept = {}
    for key, line in lines:
        if (cost := tokens(line) + 1) <= budget_tokens:
            kept[key] = line
            budget_tokens -= cost
    return kept


def _columns(query: str, frame: Frame, budget_tokens: int) -> list[Column]:
    """All of them, unless the table is so wide that its labels would crowd out its rows."""
    wanted = dict.fromkeys([*frame.naming, *_by_relevance(query, frame.columns)])
    kept = _within(max(budget_tokens, _FEW_LABELS), ((column.index, column.name) for column in wanted))
    return [column for column in frame.columns if column.index in kept]


def _describe(frame: Frame, column: Column) -> str:
    rows = frame.data.filter(~pl.col("total"), column.value.is_not_null())
    if rows.is_empty():
        return f"{column.name}: empty"
    if column.kind == "text":
        values = rows.select(column.value.unique(maintain_order=True)).to_series()
        some = ", ".join(tabulation.line([value[:_LONGEST_VALUE]]) for value in values.head(_MOST_VALUES))
        return f"{column.name}: text, " + (f"one of {some}" if len(values) <= _MOST_VALUES else f"such as {some}")
    least, most = (cell_text(frame.table.rows[row][column.index]) for row in _extremes(rows, column.value))
    return f"{column.name}: {column.kind}s from {least} to {most}"


def _relevant(query: str, frame: Frame) -> Iterator[int]:
    """Rows, best first. Those that the query's names and periods pick come before the others."""
    rows = frame.data.filter(~pl.col("total"))
    picked = rows
    for condition in _conditions(query, frame):
        if not (narrower := picked.filter(condition)).is_empty():
            picked = narrower
    measures = _by_relevance(query, (each for each in frame.of_kind("number") if each is not frame.time))[:_MOST_VALUES]
    yield from picked["row"] if picked.height <= _MOST_VALUES else ()
    for part in [picked] if picked is rows else [picked, rows]:
        if part.is_empty():
            break
        latest = (part.sort(frame.time.value, "row") if frame.time else part)["row"].reverse()
        yield from (latest[0], latest[-1])
        for column in measures:
            yield from _extremes(part, column.value)
            if column is measures[0] and frame.time:
                yield from _largest_moves(frame, column, part)
        yield from frame.data.filter("total")["row"].tail(1)
        ranked = [part.drop_nulls(each.key).sort(each.value, "row")["row"] for each in measures[:1]]
        leaders = [ends for each in ranked for ends in (each.tail(10).reverse(), each.head(10))]
        spread = part["row"].gather_every(part.height // 20 + 1)
        turns = zip_longest(_sharing_words(query, frame, part), latest.head(_MIDDLING_ROWS), *leaders, spread)
        yield from (row for row in chain.from_iterable(turns) if row is not None)


def _conditions(query: str, frame: Frame) -> Iterator[pl.Expr]:
    words = re.findall(r"[^\W_]+", query.lower())[:500]
    names = {" ".join(words[at : at + length]) for at in range(len(words)) for length in range(1, _LONGEST_NAME + 1)}
    # "A" or "ALL" is a ticker only where the query writes it so.
    names = {name for name in names if keywords(name) or re.search(rf" {name.upper()}\b", query)}
    for column in frame.of_kind("text"):
        spelled = column.value.str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]+", " ").str.strip_chars()
        yield spelled.is_in(list(names))
    if frame.time and (periods := list(_periods(query, frame, frame.time))):
        yield pl.any_horizontal(periods)
    if codes := [float(word) for word in words if word.isdecimal() and len(word) >= 3]:
        yield from (column.value.is_in(codes) for column in frame.of_kind("number")[:1] if column.index == 0)


def _periods(query: str, frame: Frame, time: Column) -> Iterator[pl.Expr]:
    for period in islice(series.periods_in(query, day_first=bool(frame.table.day_first)), _MOST_VALUES):
        within = time.value.is_between(period.start, period.end, closed="left")
        yield within if time.kind == "date" else time.value == period.start.year


def _by_relevance(query: str, columns: Iterable[Column]) -> list[Column]:
    """First those that the query names, then prices."""
    words = {word for phrase in chain(keywords(query), financials.synonyms(query)) for word in phrase}
    return sorted(columns, key=lambda each: (-len(words.intersection(stems(each.name))), not _PRICE.search(each.name)))


def _extremes(rows: pl.DataFrame, value: pl.Expr) -> Sequence[int]:
    places = rows.select(least=value.arg_min(), most=value.arg_max()).row(0)
    return [rows["row"][place] for place in places if place is not None]


def _largest_moves(frame: Frame, column: Column, part: pl.DataFrame) -> Iterator[int]:
    moves = frame.with_previous(column, frame.entities)
    moves = moves.filter(pl.col("row").is_in(part["row"].implode()), pl.col("previous") > 0)
    for row in _extremes(moves, column.value / pl.col("previous")):
        yield from moves.filter(row=row).select("row", "previous row").row(0)


def _sharing_words(query: str, frame: Frame, rows: pl.DataFrame) -> Sequence[int]:
    """The rows whose text has the query's rarest words."""
    words = [phrase[0] for phrase in keywords(query) if len(phrase) == 1 and len(phrase[0]) > 2][:20]
    if not words or not (columns := frame.of_kind("text")):
        return []
    text = rows.select(pl.concat_str([each.value for each in columns], separator=" ", ignore_nulls=True)).to_series()
    text = text.str.to_lowercase()
    found = [has for word in words if (has := text.str.contains(word.removesuffix("i"), literal=True)).any()]
    scored = rows.select("row").with_columns(score=pl.sum_horizontal(0.0, *(has / has.sum() for has in found)))
    return scored.filter(pl.col("score") > 0).sort("score", "row", descending=True)["row"].head(_MOST_ROWS).to_list()
