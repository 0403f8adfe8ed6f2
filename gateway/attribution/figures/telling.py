"""What the sentences of the sources say of a figure."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from gateway.attribution.figures import nuances, words
from gateway.attribution.figures.agreement import clashes, unexplained
from gateway.attribution.figures.amounts import Amount, Unit
from gateway.attribution.figures.crossing import Subject
from gateway.attribution.figures.figure import Figure, Reading
from gateway.attribution.figures.library import Library
from gateway.attribution.figures.mentions import Mention
from gateway.attribution.figures.narrative import Narrative, Passage
from gateway.attribution.figures.periods import UNDATED, Fit, Period, fit
from gateway.attribution.figures.quantity import Quantity
from gateway.attribution.figures.series import Listed
from gateway.attribution.figures.shelf import Shelf
from gateway.attribution.figures.words import Terms
from gateway.domain.claim import Evidence
from gateway.domain.locator import CellAt

_MOST_READ = 5
# "..., or $0.05 per diluted share" is of the measure before it.
_PER_SHARE = words.term_set(["pershare basic diluted"])
_RATES = {Unit.PERCENT: 1, Unit.POINTS: 1, Unit.BASIS_POINTS: 0.01}


def stated(library: Library, figure: Figure) -> Iterator[Reading]:
    """The places where a sentence gives these digits for the same thing."""
    said = _topic(figure)
    for shelf, doubt in library.about(figure):
        passages = shelf.source.content.derive(Narrative).holding(figure.amount)
        scores = {each: 3 * len(said & each.terms) + len(figure.said & each.terms - words.NEUTRAL) for each in passages}
        for passage in sorted(filter(scores.get, passages), key=lambda each: -scores[each])[:_MOST_READ]:
            for mention in passage.mentions:
                value = _quantity(shelf, passage, mention)
                if figure.matches(value) and _agrees(figure, said, shelf, passage, mention):
                    yield Reading(value, doubt=doubt or nuances.doubt(figure, shelf, passage, mention))


def printed(shelf: Shelf, amount: Amount) -> Iterator[Quantity]:
    """The figures of the sentences that have an amount's digits."""
    for passage in shelf.source.content.derive(Narrative).holding(amount)[: 2 * _MOST_READ]:
        yield from (_quantity(shelf, passage, mention) for mention in passage.mentions)


def subjects(library: Library, figure: Figure, moves: bool = False) -> list[Subject]:
    """The levels, or the changes, that short texts give for the very thing that a figure names."""
    said = _topic(figure) - {words.CHANGE}
    measure = said - words.term_set(words.proper_names(figure.own.text)) or said
    found = []
    for shelf, doubt in library.about(figure) if measure else ():
        if not shelf.is_short:
            continue
        values = []
        for passage in shelf.source.content.derive(Narrative).saying(measure)[: 2 * _MOST_READ]:
            names = words.term_set(name for each in passage.mentions for name in each.own.companies)
            for mention in passage.mentions:
                is_just_that = measure <= _subject(mention) and _subject(mention) - words.NEUTRAL - names <= said
                is_just_that = is_just_that and mention.cues.is_move == moves and _same_company(figure, shelf, passage)
                if is_just_that and nuances.is_plain(figure, shelf, passage, mention):
                    value = _quantity(shelf, passage, mention)
                    values += [value] if value.period.is_dated or mention.cues.role not in ("from", "versus") else []
        if values:
            found.append(Subject(Listed(values), not doubt, measure, doubt))
    return found


def moves(library: Library, figure: Figure) -> Iterator[tuple[Quantity, Quantity]]:
    """The later and the earlier level of each sentence that says "rose to 5 from 4" of the figure's measure."""
    said = _topic(figure) - {words.CHANGE}
    measure = said - words.term_set(words.proper_names(figure.own.text)) or said
    for shelf, _ in library.about(figure) if measure else ():
        for passage in shelf.source.content.derive(Narrative).saying(measure)[:_MOST_READ] if shelf.is_short else ():
            levels = [each for each in passage.mentions if not each.cues.is_move and measure <= _subject(each)]
            if len(levels) == 2 and sum(each.cues.role in ("from", "versus") for each in levels) == 1:
                new, old = sorted(levels, key=lambda each: each.cues.role in ("from", "versus"))
                if _agrees(replace(figure, cues=new.cues), said, shelf, passage, new) and not old.own.when.named:
                    yield _quantity(shelf, passage, new), _quantity(shelf, passage, old)


def _topic(figure: Figure) -> Terms:
    """The figure's own telling words or, if it has none, the nearest that its context has."""
    own = figure.own.content
    if own - words.term_set(words.proper_names(figure.own.text)) or own & words.MEASURES:
        return own
    return own | next(filter(None, (phrase.content for phrase in figure.phrases[1:])), frozenset())


def _subject(mention: Mention) -> Terms:
    phrases = (mention.own, *mention.near)
    telling = (each.terms for each in phrases if each.content - _PER_SHARE)
    return frozenset(mention.own.terms).union(next(telling, ()))


def _agrees(figure: Figure, said: Terms, shelf: Shelf, passage: Passage, mention: Mention) -> bool:
    if figure.cues.is_move != mention.cues.is_move and not _may_be_either(figure, passage, mention):
        return False
    subject = _subject(mention)
    if clashes(figure, said, subject, passage.around.__contains__) or not _same_company(figure, shelf, passage):
        return False
    if nuances.differ(figure, shelf, passage, mention):
        return False
    shared = said - unexplained(said, passage.around)
    # The fewer digits a figure has, the likelier it is to stand somewhere in a long document by chance.
    needed = 1 if shelf.is_short or figure.amount.digits > 3 else 2 if figure.amount.digits > 1 else 3
    wider = (figure.said & passage.terms) - words.NEUTRAL - said
    if not shared or len(shared) + len(wider) / 2 < min(needed, len(said)) or 4 * len(shared) < min(len(said), 8):
        return False
    if not _is_timely(figure, shelf, passage, mention):
        return False
    rivals = (
        each
        for each in passage.mentions
        if each.amount.unit is mention.amount.unit and each.cues.is_move == mention.cues.is_move
    )
    return not any(
        said & subject < said & _subject(each) and subject - words.NEUTRAL - said - _subject(each) for each in rivals
    )


def _may_be_either(figure: Figure, passage: Passage, mention: Mention) -> bool:
    if figure.cues.is_move:
        return not mention.cues.role and not passage.around.isdisjoint(words.CHANGES)
    return not figure.cues.role and (figure.amount.is_rate or not mention.cues.verb)


def _same_company(figure: Figure, shelf: Shelf, passage: Passage) -> bool:
    """In a long document "we" and the company's many names are one; a short text may speak of several."""
    mine = words.term_set(next(filter(None, (phrase.companies for phrase in figure.phrases[: figure.local])), []))
    if not mine or mine & passage.terms or (not shelf.is_short and shelf.source.content.pages):
        return True
    theirs = words.term_set(name for mention in passage.mentions for name in mention.own.companies)
    if theirs:
        return not theirs.isdisjoint(figure.said & shelf.aliases)
    # A sentence that names nobody is about the company that the text opens with, and not one that it names later.
    owner = shelf.text_terms if not shelf.is_short else shelf.opening_terms
    return bool(mine & (passage.around | owner | shelf.terms | shelf.aliases)) or mine <= figure.asked


def _is_timely(figure: Figure, shelf: Shelf, passage: Passage, mention: Mention) -> bool:
    held = _periods(passage, mention)
    is_dated = any(each.when.named for each in (mention.own, *mention.near))
    reach = len(figure.phrases) if shelf.is_short and is_dated else figure.local
    own = figure.own.when
    is_base = figure.cues.role in ("from", "versus")
    asked = (own.bases if is_base else ()) or next(
        filter(None, (each.when.periods for each in figure.phrases[:reach])), ()
    )
    if not asked or (is_base and not own.named) or (own.shift and not figure.cues.is_move):
        return True
    if not held:
        return mention.cues.role != "from" or is_base
    return any(_fits(one, other) for one in asked for other in held)


def _fits(asked: Period, held: Period) -> bool:
    """An event is dated by the calendar, and a fiscal year may start in the calendar year before its own."""
    in_fiscal_year = asked.fiscal and held.day and asked.named_year - held.date_year == 1
    return fit(asked, held) is not Fit.NO or fit(held, asked) is not Fit.NO or bool(in_fiscal_year)


def _periods(passage: Passage, mention: Mention) -> tuple[Period, ...]:
    own, is_base = mention.own.when, mention.cues.role in ("from", "versus")
    if is_base and own.named:
        return own.bases or own.periods
    periods = next(filter(None, (each.when.periods for each in (mention.own, *mention.near))), ())
    periods = periods or ((passage.period,) if passage.period else ())
    if own.step and (own.shift or is_base) and not mention.cues.is_move:
        return tuple(filter(None, (_before(period, own.step == "year") for period in periods)))
    return () if mention.cues.role == "from" else periods


def _before(period: Period, by_year: bool) -> Period | None:
    if by_year and period.named_year:
        return period._replace(
            year=period.year and period.year - 1, date_year=period.date_year and period.date_year - 1
        )
    if period.quarter and not by_year:
        year = period.year and period.year - (period.quarter == 1)
        return Period(year, (period.quarter - 2) % 4 + 1, months=3)
    return None


def _quantity(shelf: Shelf, passage: Passage, mention: Mention) -> Quantity:
    amount, cues = mention.amount, mention.cues
    negative = cues.direction < 0 if cues.is_move else cues.polarity < 0 and words.LOSS in _subject(mention)
    usual = (
        shelf.catalogue.usual_scale if not amount.scale and amount.unit is Unit.PLAIN and amount.size >= 100 else None
    )
    periods = _periods(passage, mention)
    return Quantity(
        -amount.size if negative else amount.signed,
        amount.scale or usual or 1,
        Unit.POINTS if amount.unit is Unit.BASIS_POINTS else amount.unit,
        _RATES.get(amount.unit, 0),
        amount.currency,
        as_printed=False,
        borrowed=bool(usual),
        terms=_subject(mention),
        period=periods[0] if len(periods) == 1 else UNDATED,
        place=partial(_evidence, shelf, passage),
    )


def _evidence(shelf: Shelf, passage: Passage) -> Evidence:
    content, place = shelf.source.content, passage.place
    quote = passage.text[passage.start :]
    if isinstance(place, CellAt):
        label = "".join(content.tables[place.table].labels[place.column : place.column + 1])
        return Evidence(
            shelf.source,
            content.locate_cell(place.table, place.row, place.column),
            quote,
            column_label=label,
            cell=place,
        )
    return Evidence(shelf.source, content.locate_span(place.start, place.end), quote)
