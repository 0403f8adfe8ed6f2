"""Statements in, queries out. What a figure's sentence leaves unsaid comes from its headers and the text above."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gateway.attribution.claims.query import Back, Query, When
from gateway.attribution.statement import Statement
from gateway.language.amounts import read_cell
from gateway.language.arithmetic import Node, Operator, equations, in_worded_formulas, operands, parse_formula
from gateway.language.clauses import periods_in
from gateway.language.mentions import Mention, Role, assertions, mentions
from gateway.language.notation import UNSAID, Notation, read_notation
from gateway.language.periods import Period, blanked
from gateway.language.tokens import amounts_in, tokens
from gateway.language.vocabulary import NO_TERMS, vocabulary
from gateway.language.wording import NOTHING, Wording, bare, joined, label, wording

_SENTENCES_RECALLED = 3
_LONGEST_CONTEXT = 600


@dataclass(frozen=True, slots=True)
class Stretch:
    """Some text around a figure."""

    words: Wording = NOTHING
    periods: tuple[Period, ...] = ()
    base: Period | None = None
    notation: Notation = UNSAID


@dataclass(frozen=True, slots=True)
class Equation:
    """Arithmetic that the answer spells out: its sides, and the words that name what it works out."""

    sides: Sequence[Node]
    query: Query


@dataclass(frozen=True, slots=True)
class Reading:
    # One for each amount, in the order of the text, apart from those within an equation.
    queries: Sequence[Query]
    equations: Sequence[Equation]
    text: str
    # Whether it opens with an equals sign, and so gives the result of the line before.
    continues: bool = False
    # For a statement without amounts: the directions, comparisons and superlatives in it, and whether it says no more.
    assertions: Sequence[Query] = ()
    is_all_assertions: bool = False


def _stretch(text: str, *, is_label: bool = False) -> Stretch:
    text = text[:_LONGEST_CONTEXT]
    run = tokens(text, amounts=not is_label)
    periods, base = periods_in(run)
    if is_label:
        words = wording(tokens(bare(text), amounts=False))
        return Stretch(words, tuple(periods) if len(periods) != 1 else (label(text).period,), base, read_notation(text))
    return Stretch(
        wording(run),
        tuple(periods),
        base,
        read_notation(blanked(text, ((each.start, each.end) for each in run if each.amount))),
    )


def _stands_alone(question: Wording) -> bool:
    """As "What is the main risk?" does, and "And total revenue?" does not."""
    subject = question.keywords - question.names
    words = question.terms - question.names - vocabulary()["minor"]
    return len(subject) > 1 or (bool(subject) and not question.measures and len(words) > 1)


class Context:
    """For one answer, whose statements it must be given in order."""

    def __init__(self, user_texts: Sequence[str]) -> None:
        """`user_texts` are the question and the user's turns before it, latest first."""
        self._asked = [_stretch(text) for text in user_texts]
        if self._asked and _stands_alone(self._asked[0].words):
            # A question that stands by itself does not go on about an earlier one's period.
            self._asked[1:] = [replace(each, periods=(), base=None) for each in self._asked[1:]]
        self.supplied = [each for text in user_texts for each in amounts_in(text[: 4 * _LONGEST_CONTEXT])]
        self.supposes = any(each.words.has("supposing") for each in self._asked)
        self._earlier: list[list[Stretch]] = []
        self._stretches: dict[tuple[str, bool], Stretch] = {}

    def read(self, statement: Statement, *, decimal_comma: bool = False) -> Reading:
        text = statement.without_code
        run = tokens(text, decimal_comma=decimal_comma)
        if statement.kind == "cell" and (alone := read_cell(text.strip(), decimal_comma)) and alone.sign < 0:
            # Brackets round a whole cell are a minus sign.
            run = [each._replace(amount=replace(each.amount, sign=-1)) for each in run if each.amount]
        marked = blanked(text, ((each.start, each.end) for each in run if each.period))
        amounts = [each.amount for each in run if each.amount]
        factors = {each for each in in_worded_formulas(marked, amounts) if each.is_plain_whole}
        amounts = [each for each in amounts if each not in factors]
        sums = [sides for sides in equations(marked, amounts) if len(sides) > 1 or not _is_list(sides[0], text)]
        # An equation takes the words around it as one figure would.
        firsts = {operands(sides[0])[0]: sides for sides in sums}
        inside = {each for sides in sums for side in sides for each in operands(side)} | factors
        spans = [(first.end, operands(sides[-1])[-1].end) for first, sides in firsts.items()]
        outer = [
            each
            for each in run
            if each.amount not in factors and not any(start <= each.start < end for start, end in spans)
        ]

        headers, above, before = self._surroundings(statement)
        mentioned = mentions(outer)
        found = [self._query(each, statement, headers, above, before) for each in mentioned]
        queries = _with_formulas([each for each in found if each.amount not in inside], statement)
        whole = wording(run)
        periods, base = periods_in(run)
        clauses = [] if found or statement.kind != "sentence" else assertions(run)
        asserted = [self._query(each, statement, headers, above, before) for each in clauses if each]
        if statement.kind == "sentence":
            main = [query for query, each in zip(found, mentioned, strict=True) if not each.is_apart]
            self._remember(statement, main or found, Stretch(whole, tuple(periods), base))
        worked = [
            Equation(
                firsts[each.amount],
                replace(
                    each, layers=(*each.layers[: each.local], whole, *each.layers[each.local :]), near=each.near + 1
                ),
            )
            for each in found
            if each.amount in firsts
        ]
        return Reading(queries, worked, statement.plain, text.startswith(("=", "≈")), asserted, all(clauses))

    def _surroundings(self, statement: Statement) -> tuple[list[Stretch], list[Stretch], list[Stretch]]:
        """A cell's headers; the lead-ins and headings; the sentences before and the user's words."""
        headers = []
        if statement.kind == "cell":
            cells = [*statement.header[len(statement.row) : len(statement.row) + 1], *statement.row[:1]]
            cells += [
                cell for cell in statement.row[1:4] if not any(map(str.isdigit, cell)) or label(cell).period.is_dated
            ]
            headers = [self._read(cell, is_label=True) for cell in cells]
        above = [self._read(text) for text in (*reversed(statement.lead_ins), *reversed(statement.headings))]
        above[:0] = [self._read(corner, is_label=True) for corner in statement.header[:1]]
        if statement.kind == "heading" or (statement.opens_block and statement.in_list):
            # An item says nothing of the next.
            self._earlier = [each for each in self._earlier if each[0] is not _IN_LIST]
        before = [each for sentence in self._earlier for each in sentence if each is not _IN_LIST]
        return headers, above, [*before, *self._asked]

    def _read(self, text: str, *, is_label: bool = False) -> Stretch:
        if (text, is_label) not in self._stretches:
            self._stretches[text, is_label] = _stretch(text, is_label=is_label)
        return self._stretches[text, is_label]

    def _remember(self, statement: Statement, found: Sequence[Query], whole: Stretch) -> None:
        """The next sentence may go on about the last figure's subject, or about anything that this one names."""
        main = [each.when for each in found if each.role is not Role.BASE and each.when.back is Back.NOT]
        periods = main[0].periods if main and main[0].is_stated else () if found else whole.periods
        subject = [Stretch(found[0].own)] if found else []
        # What a figure is only compared with does not become the subject.
        others = [each.other for each in found if each.role is Role.CHANGE and each.other.terms]
        subjects = NO_TERMS.union(*(layer.names for each in found for layer in each.layers[: each.local]))
        rivals = (whole.words.names - subjects).union(*(each.names for each in others)) if others else NO_TERMS
        words = whole.words.without(rivals)
        rest = replace(whole, words=words, periods=periods)
        self._earlier.insert(0, [*([_IN_LIST] if statement.in_list else []), *subject, rest])
        del self._earlier[_SENTENCES_RECALLED:]

    def _query(
        self,
        mention: Mention,
        statement: Statement,
        headers: list[Stretch],
        above: list[Stretch],
        before: list[Stretch],
    ) -> Query:
        own, role, other = joined([mention.own, *(each.words for each in headers[:2])]), mention.role, mention.other
        if role is Role.LEVEL and any(
            each.words.has("change")
            or each.words.terms == {"move"}
            or each.words.has("gap")
            or (each.words.has("year_on_year") and mention.amount.is_rate)
            for each in headers[:2]
        ):
            role = Role.CHANGE
        local = (own, *mention.borrowed, *(each.words for each in headers[2:]))
        layers = (*local, *(each.words for each in (*above, *before)))
        # "Compared with last year, sales rose 5%."
        leads = [each for each in mention.borrowed[-1:] if role is Role.CHANGE and not each.keywords]
        leads = [] if own.has("step_before") else leads
        # Within a paragraph the sentence before is nearer than the heading.
        is_first = statement.opens_block or statement.kind == "cell"
        around = [*above, *before] if is_first else [*before[: -len(self._asked) or None], *above, *self._asked]
        when, since = _timing(mention, role, joined([own, other, *leads]), headers, around)
        notation = UNSAID
        for each in (*headers, *above, *self._asked[:1]):
            notation = notation.under(each.notation)
        return Query(
            mention.amount,
            layers,
            len(local) + len(above),
            len(local),
            role,
            when,
            since,
            other,
            mention.direction,
            mention.has_odd_verb,
            mention.has_base,
            notation if mention.amount.scale is None else UNSAID,
            pointed=tuple(dict.fromkeys(each.source for each in statement.pointed)),
        )


_IN_LIST = Stretch()


def _timing(
    mention: Mention, role: Role, own: Wording, headers: Sequence[Stretch], around: Sequence[Stretch]
) -> tuple[When, When | None]:
    """When the figure is of and, for a change, when it is counted from."""
    known = vocabulary()
    # "3% year over year" is this year's rate, and "5 a year earlier" last year's level.
    terms = own.terms if role is Role.CHANGE or mention.direction else own.terms - known["year_on_year"]
    back = Back.YEAR if terms & known["year_before"] else Back.STEP if terms & known["step_before"] else Back.NOT
    headed = _together([each.periods for each in headers if each.periods])
    is_latest = own.has("latest") and back is Back.NOT
    stated = (
        tuple(mention.periods if mention.is_dated or not is_latest else ())
        or headed
        or tuple(Period(months=each) for each in (6, 9) if f"{each}m" in own.terms and own.measures - known["returns"])
    )
    periods = stated or (() if is_latest else next((each.periods for each in around if each.periods), ()))
    if not (stated or role is Role.CHANGE or any(own.has(each) for each in ("average", "sum", "total"))):
        periods = tuple(sorted(periods, key=lambda each: each.end)[-1:])
    naming = next((each for each in (*headers, *around) if any(one.named_year for one in each.periods)), Stretch())
    year, *years = [each.named_year for each in (*naming.periods, naming.base) if each and each.named_year] or [0]
    dated = tuple(each if each.named_year or not year else each.in_year(year) for each in periods)
    is_understood = len(own.keywords - own.measures - own.names) < 2 and dated == periods
    is_own = (mention.is_dated or bool(headed)) and is_understood
    is_vague = (own.has("sometime") or (mention.is_apart and bool(mention.periods))) and not mention.is_dated
    is_guessed = mention.is_guessed or (dated != periods and any(each != year for each in years))
    when = When(dated, Back.NOT, bool(stated), is_own, is_vague, mention.is_range, is_guessed)
    base = mention.base or next((each.base for each in headers if each.base), None)
    if base and not base.named_year and (year := next((each.named_year for each in dated), year)):
        base = base.in_year(year)
    since = When((base,), is_stated=True) if base else When(dated, back, True) if back is not Back.NOT else None
    if role is Role.CHANGE:
        wider = None if since or stated else next((each.base for each in around if each.base or each.periods), None)
        return when, When((wider,)) if wider else since
    is_past = (mention.has_base and not own.names) or (mention.direction and not mention.own.bases) or not own.keywords
    if role is Role.BASE and not mention.is_dated and back is Back.NOT and is_past:
        return replace(when, back=Back.EITHER), None
    is_earlier = back is not Back.NOT and not mention.is_dated and (role is Role.BASE or not mention.direction)
    return (replace(when, back=back), None) if is_earlier else (when, since)


def _together(periods: Sequence[tuple[Period, ...]]) -> tuple[Period, ...]:
    """A row's "Q1" under a column's "2025"."""
    if len(periods) == 2 and len(periods[0]) == len(periods[1]) == 1:
        return (periods[0][0].filled(periods[1][0]),)
    return periods[0] if periods else ()


def _with_formulas(queries: list[Query], statement: Statement) -> list[Query]:
    """A formula is meant for the nearest figure before it."""
    for formula in statement.formulas:
        at = sum(each.amount.start < formula.at for each in queries) - 1
        if at >= 0:
            queries[at] = replace(queries[at], formula=parse_formula(formula.text))
    return queries


def _is_list(side: Node, text: str) -> bool:
    """ "$5 million in loans plus $2 million in leases" states two figures, and no result."""
    first, *_, last = operands(side)
    return isinstance(side, Operator) and not any(sign in text[first.end : last.start] for sign in "+*/×÷")
