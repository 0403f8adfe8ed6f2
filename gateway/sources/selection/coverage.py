"""The words for how much of a source the model has seen."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from gateway.domain.source import Excerpt, Source
from gateway.sources.selection import tabulation
from gateway.sources.selection.passages import holds_articles, numbers_within, passages, stands_alone

_MOST_NAMED = 5


def omission(source: Source, shown: Iterable[Excerpt]) -> str:
    """What the reader is told of a source of which the model saw these excerpts. Empty if they are all of it."""
    content, name = source.content, tabulation.table_name(source, None)
    own = [excerpt for excerpt in shown if excerpt.source is source]
    if not own:
        return f"There was no room to show the model any of {name}."
    alone = [index for index, table in enumerate(content.tables) if stands_alone(content, table)]
    portions = []
    if len(numbers_within(source, own)) < len(content.derive(passages)):
        portions.append(_text_portion(source, [excerpt for excerpt in own if excerpt.table not in alone]))
    for index in alone:
        views = [excerpt for excerpt in own if excerpt.table == index]
        if all(excerpt.rows is not None for excerpt in views):
            place = tabulation.table_name(source, index).removeprefix(name).lstrip(", ")
            portions.append((_rows(views) if views else "none of the rows") + (f" in {place}" if place else ""))
    more = f"; and so for {len(portions) - _MOST_NAMED:,} more tables" if len(portions) > _MOST_NAMED else ""
    listed = "; ".join(portions[:_MOST_NAMED]) + more
    return listed and f"The model saw only part of {name}, which is too long for it: {listed}."


def page_runs(shown: Iterable[Excerpt]) -> str:
    """Such as "3, 10–12", for excerpts of one source."""
    runs = [[page for _, page in run] for _, run in groupby(enumerate(_pages(shown)), lambda each: each[1] - each[0])]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _pages(shown: Iterable[Excerpt]) -> list[int]:
    return sorted({each.source.content.page_at(each.span.start) for each in shown if each.span} - {0})


def _text_portion(source: Source, shown: Sequence[Excerpt]) -> str:
    content = source.content
    if not shown:
        return "none of the text"
    if all(each.rows is not None and not holds_articles(content.tables[each.table or 0]) for each in shown):
        return _rows([each for each in shown if each.table == shown[0].table], " of one table")
    if content.pages:
        return f"text from {len(_pages(shown)):,} of its {len(content.pages):,} pages ({page_runs(shown)})"
    length = sum(len(passage.text(content)) for passage in content.derive(passages))
    seen, done = sum(map(len, {each.text for each in shown if not each.span})), 0
    for start, end in sorted((each.span.start, each.span.end) for each in shown if each.span):
        seen, done = seen + max(end - max(start, done), 0), max(end, done)
    share = min(99, round(100 * seen / length))
    return f"the passages nearest to the question, {f'about {share}%' if share else 'under 1%'} of the whole"


def _rows(views: Sequence[Excerpt], which: str = "") -> str:
    table = views[0].source.content.tables[views[0].table or 0]
    rows = {row for excerpt in views for row in excerpt.rows or ()}
    which += "" if tabulation.line(tabulation.column_names(table)) in views[0].text else ", in some columns only"
    return f"a description of the columns and {len(rows):,} of the {len(table.rows) - table.body:,} rows{which}"
