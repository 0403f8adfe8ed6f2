"""From the words to the rows and columns of one table, dimension by dimension."""

from collections.abc import Sequence

from gateway.attribution.claims.query import Query
from gateway.attribution.figures import fit
from gateway.attribution.figures.cells import Cells
from gateway.attribution.figures.fit import Account, Agreement, Fit
from gateway.attribution.figures.holdings import Holding, Holdings
from gateway.attribution.figures.naming import Named, lines_of, meanings, named
from gateway.facts.dimension import Dimension, Kind
from gateway.facts.grid import Grid
from gateway.language.vocabulary import NO_TERMS, Terms, vocabulary

# A title of more words than this is a sentence, which may speak of several bases.
_SHORT_TITLE = 8


def pick(holdings: Holdings, holding: Holding, grid: Grid, query: Query) -> Cells:
    known = vocabulary()
    names = {each: found for each in (grid.across, *grid.down) if (found := named(each, query))}
    fits: list[Fit] = []
    columns, rows = _columns(grid, query, names, fits), _rows(grid, query, names, fits)
    lines = ((grid.across, columns), *((each, rows) for each in grid.down if each.kind is not Kind.NOTE))
    labels = NO_TERMS.union(*(each.said for each in names.values()), *(_shared(*each) for each in lines))
    title = grid.title.words
    around = title.terms | holding.words.terms
    settled = {
        term: found.depth
        for dimension, found in names.items()
        for layer in query.layers[found.depth + 1 :]
        for term in layer.terms & dimension.index.keys()
    }
    # A ratio accounts for the measures that it is made of: "0.3% of loans".
    made_of = (known.inputs(term) & query.other.terms for term in labels if term in known.definitions)
    lengths = {f"{each.months}m" for each in grid.column_periods.keys if each.months in query.when.lengths}
    explained = labels.union(around, lengths, *made_of, *(each.heading.terms for each in grid.down))
    # A table of segments may end with a line for the whole company.
    explained -= known["segment"] - labels if "#consolidated" in labels else NO_TERMS
    account = Account(labels, explained, _depth(grid, query, names, around | labels), settled)
    wording, explains_all = fit.left_over(query, account, holding, holdings)
    is_parents = "#consolidated" not in labels | title.bases and len(title.terms) < _SHORT_TITLE
    basis = fit.of_basis(
        query,
        labels
        | (title.bases & {"#parent"} if is_parents else NO_TERMS)
        | (title.bases & {"#adjusted"} if len(title.terms) < _SHORT_TITLE and not title.measures else NO_TERMS),
        around,
    )
    nearby = NO_TERMS.union(query.own.terms & labels, *(each.keywords for each in query.layers[: query.near]))
    explains = (nearby & (labels | title.terms)) - known["minor"] - holding.owners
    recalls = (
        NO_TERMS.union(*(each.names - each.openers for each in query.layers)) & (labels | title.terms) - holding.owners
    )
    return Cells(holding, grid, rows, columns, (*fits, basis, wording), names, explains, explains_all, recalls)


def _shared(dimension: Dimension, lines: Sequence[int]) -> Terms:
    """The terms of a label that all these lines have."""
    is_one = lines and (
        len(dimension.keys) == 1 or (len(lines) < 50 and len({dimension.of[each] for each in lines}) == 1)
    )
    return dimension.label_of(lines[0]).terms if is_one else NO_TERMS


def _depth(grid: Grid, query: Query, names: dict[Dimension, Named], titled: Terms) -> int:
    """The layer that says what the values are values of: in a label, or else in the table's title."""
    measures = vocabulary().measures.keys()
    if measured := [each.depth for each in names.values() if not measures.isdisjoint(each.said)]:
        return min(measured)
    layers = enumerate(query.layers)
    in_title = next((at for at, layer in layers if layer.derive(meanings).keys() & titled & measures), None)
    if grid.across in names:
        return names[grid.across].depth
    labelled = [found.depth for each, found in names.items() if each.kind is Kind.LABEL]
    return in_title if in_title is not None else min(labelled, default=len(query.layers))


def _columns(grid: Grid, query: Query, names: dict[Dimension, Named], fits: list[Fit]) -> Sequence[int]:
    across = grid.across
    bare = _plainest(across, query)
    if (found := names.get(across)) and (found.is_whole or not bare):
        fits.append(_fit("the column", across, found))
        return lines_of(across, found.members)
    names.pop(across, None)
    # A table's one column of values is what it is about, unless the words name something else.
    is_only = len({each.keywords for each in map(across.label, range(min(len(across.keys), 50)))}) == 1
    is_other = across.has_measures and not any(each.has_measures for each in names)
    if not (bare or (is_only and not (is_other and any(each.measures for each in query.layers[: query.near])))):
        fits.append(Fit("the column", Agreement.SILENT))
    return bare or grid.columns


def _rows(grid: Grid, query: Query, names: dict[Dimension, Named], fits: list[Fit]) -> Sequence[int]:
    rows: Sequence[int] = grid.rows
    for dimension in sorted(
        names.keys() - {grid.across},
        key=lambda each: (not names[each].is_whole, names[each].depth, grid.down.index(each)),
    ):
        found, is_first = names[dimension], rows is grid.rows
        members = set(found.members)
        kept = lines_of(dimension, members) if is_first else [row for row in rows if dimension.of[row] in members]
        if kept and (found.is_whole or (is_first and dimension.has_measures and not dimension.bare)):
            rows = kept
            fits.append(_fit("the row", dimension, found))
        elif found.is_whole and found.depth == 0 and dimension.kind is not Kind.NOTE:
            fits.append(Fit("the row", Agreement.SILENT, dimension.label(found.members[0]).text))
        else:
            del names[dimension]
    # In a long table, a row that leaves its segment empty is the whole company's.
    wider = [*grid.down[:1], *(each for each in grid.down[1:] if each.heading.has("segment"))]
    for dimension in (each for each in wider if each not in names and each.kind is not Kind.NOTE):
        if len(dimension.bare) < len(dimension.keys) and (wholes := set(_plainest(dimension, query))):
            rows = [row for row in rows if row in wholes] or rows
        elif dimension.has_measures and grid.across not in names and not any(each.has_measures for each in names):
            fits.append(Fit("the row", Agreement.SILENT))
    return rows


def _plainest(dimension: Dimension, query: Query) -> list[int]:
    """The lines that name nothing, as "Total" and "2024" do: those of per cents only for a per cent."""
    members = [each for each in dimension.bare if query.may_be_under(dimension.label(each))]
    alike = [each for each in members if ("percent" in dimension.label(each).terms) == ("percent" in query.own.terms)]
    totals = [each for each in alike if dimension.label(each).has("total") == query.own.has("total")]
    return lines_of(dimension, totals or alike or members)


def _fit(name: str, dimension: Dimension, found: Named) -> Fit:
    texts = "; ".join(dimension.label(member).text for member in found.members[:3])
    return Fit(name, Agreement.AGREES if found.is_whole else Agreement.SILENT, texts)
