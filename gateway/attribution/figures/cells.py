"""The cells of a table that the words pick, and how well the words fit them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gateway.attribution.claims.query import Back, Query, When
from gateway.attribution.figures import fit
from gateway.attribution.figures.expr import Expr, stated
from gateway.attribution.figures.fit import Agreement, Fit
from gateway.attribution.figures.holdings import Holding
from gateway.attribution.figures.naming import Named, meanings
from gateway.attribution.figures.timing import timed
from gateway.facts.dimension import Dimension
from gateway.facts.grid import Grid
from gateway.language.mentions import Role
from gateway.language.periods import Overlap, Period, overlap
from gateway.language.vocabulary import NO_TERMS, Terms, vocabulary

_MOST_ALIKE = 200
_NOT_PLAIN = ("share", "sum", "ratio", "average", "median", "highest", "lowest", "partial")


@dataclass(frozen=True, slots=True)
class Cells:
    """Rows by columns. As `pick` gives them they are of every period, and `at` narrows them to one."""

    holding: Holding
    grid: Grid
    rows: Sequence[int]
    columns: Sequence[int]
    fits: tuple[Fit, ...] = ()
    # What the words name of each dimension.
    names: dict[Dimension, Named] = field(default_factory=dict)
    # The nearby words that they account for, and whether they do for all the figure's own.
    explains: Terms = NO_TERMS
    explains_all: bool = False
    # The names that they account for among those of earlier sentences and of the question.
    recalls: Terms = NO_TERMS

    @property
    def agree(self) -> bool:
        return fit.worst(self.fits) is Agreement.AGREES and bool(self.rows and self.columns)

    def is_firm(self, query: Query) -> bool:
        """Whether the words leave no doubt that these cells are meant, so that another value is wrong."""
        grid, names = self.grid, self.names.values()
        is_dated = query.when.is_stated or not (grid.row_periods.is_dated or grid.column_periods.is_dated)
        is_named = all(each.depth < query.near and each.is_exact for each in names) and any(
            each.depth < query.local for each in names
        )
        is_whole_company = grid.title.is_statement or not self.holding.is_long
        return self.explains_all and is_dated and is_named and is_whole_company and _is_plain(query)

    def expr(self, row: int, column: int) -> Expr | None:
        fact = self.grid.fact(row, column, self.holding.notation)
        return stated(self.holding.source, fact) if fact else None

    def filled(self, most: int) -> list[tuple[int, int]]:
        """The places that hold a number, or the first `most` and one."""
        found = []
        for column in self.columns:
            numbers = self.grid.numbers(column)
            for row in self.rows:
                if numbers[row] == numbers[row]:
                    found.append((row, column))
                    if len(found) > most:
                        return found
        return found

    def only(self) -> Expr | None:
        """The one value, where there is one or all say the same."""
        places = self.filled(_MOST_ALIKE)
        sizes = {abs(self.grid.numbers(column)[row]) for row, column in places}
        return self.expr(*places[0]) if len(sizes) == 1 and len(places) <= _MOST_ALIKE else None

    def at(self, query: Query, when: When | None = None, *, every: bool = False) -> "Cells":
        grid, when = self.grid, when or query.when
        rows, columns, found = self.rows, self.columns, Overlap.YES
        before = vocabulary()["year_before" if when.back is Back.YEAR else "step_before"]
        if when.back is not Back.NOT and any(each.said & before for each in self.names.values()):
            # "Previous close" has gone back already.
            when = replace(when, back=Back.NOT)
        if grid.terms and when.periods and (contracts := timed(grid.terms, rows, when, every=every)).lines:
            rows, when = contracts.lines, When()
        is_across = grid.column_periods.is_dated and any(
            grid.column_periods.period_of(each).is_dated for each in columns
        )
        is_down = grid.row_periods.is_dated and (
            len(rows) > 50 or any(grid.row_periods.period_of(each).is_dated for each in rows)
        )
        if is_across and is_down:
            rows, columns, found = self._in_both(rows, columns, when)
        elif is_across:
            columns, found = timed(grid.column_periods, columns, when, every=every)
        elif is_down:
            rows, found = timed(grid.row_periods, rows, when, every=every)
            if len(rows) > 1 and query.own.has("ending") and not every:
                rows = timed(grid.row_periods, rows, When()).lines
        elif when.back is not Back.NOT:
            found = Overlap.NO
        elif when.periods:
            held = grid.period if grid.period.is_dated else self._column_years() or self.holding.period
            found = overlap(when.periods[0], held)
            found = (
                Overlap.YES if not when.is_stated and not grid.period.is_dated and not self.holding.is_long else found
            )
        held = grid.period_at(rows[0], columns[0]) if rows and columns else grid.period
        period = fit.of_period(
            replace(query, when=when), Overlap.YES if found is Overlap.WITHIN and every else found, held
        )
        if found is Overlap.NO:
            rows = ()
        return replace(self, rows=rows, columns=columns, fits=(*self.fits, period))

    def _column_years(self) -> Period | None:
        """An undated column of changes beside dated ones is of the latest."""
        keys, order = self.grid.column_periods.keys, self.grid.column_periods.in_order
        before = (
            [self.grid.column_periods.period_of(each) for each in self.grid.columns if each < self.columns[0]][-2:]
            if self.columns
            else []
        )
        return max(
            (each for each in before if each.is_dated),
            key=lambda each: each.end,
            default=keys[order[-1]] if order else None,
        )

    def _in_both(
        self, rows: Sequence[int], columns: Sequence[int], when: When
    ) -> tuple[Sequence[int], Sequence[int], Overlap]:
        """Years across and quarters down, or the other way about."""
        if not when.periods or when.back is not Back.NOT:
            return rows, columns, Overlap.MAYBE
        places = [
            (row, column)
            for row in rows[:400]
            for column in columns
            if overlap(when.periods[0], self.grid.period_at(row, column)) is Overlap.YES
        ]
        return (
            sorted({row for row, _ in places}),
            sorted({column for _, column in places}),
            Overlap.YES if places else Overlap.NO,
        )

    def rules_out(self, query: Query, row: int, column: int) -> Fit | None:
        """A conflict, if the figure's own words name a sibling of this cell in full, or state another period."""
        for dimension, found in self.names.items():
            member = dimension.of[column if dimension is self.grid.across else row]
            label, rivals = dimension.label(member), [dimension.label(each) for each in found.members]
            is_rival = found.is_whole and all(each.keywords <= query.own.keywords for each in rivals)
            is_apart = label.keywords and label.keywords.isdisjoint(query.own.derive(meanings))
            is_unlike = label.terms.isdisjoint(NO_TERMS.union(*(each.keywords for each in rivals)))
            if is_rival and is_apart and is_unlike and found.depth == 0 and query.role is Role.LEVEL:
                return Fit(fit.LABEL, Agreement.CONFLICTS, label.text)
        held, when = self.grid.period_at(row, column), query.when
        is_other = when.periods and all(overlap(each, held) is Overlap.NO for each in when.periods)
        if is_other and when.is_own and when.back is Back.NOT:
            return Fit("period", Agreement.CONFLICTS, str(held))
        if (fact := self.grid.fact(row, column, self.holding.notation)) and fact.label.bases:
            basis = fit.of_basis(query, fact.label.terms, NO_TERMS)
            return basis if basis.agreement is Agreement.CONFLICTS else None
        return None


def _is_plain(query: Query) -> bool:
    """Whether the words ask for one period's value, or for its change, and for nothing that is made of several."""
    own = query.own
    if query.when.is_vague or query.when.is_guessed or any(map(own.has, _NOT_PLAIN)):
        return False
    if query.role is Role.CHANGE:
        return not (own.bases or own.has("beyond") or own.has("gap") or query.other.keywords)
    return len(query.when.periods) < 2 and bool(query.direction or not query.since)
