"""What else a claim's words say of a figure that matches: that it is denied, the highest, unchanged, or another's."""

import re
from dataclasses import replace

from gateway.attribution.figures import words
from gateway.attribution.figures.figure import Figure, Reading
from gateway.attribution.figures.patterns import DENIAL
from gateway.attribution.figures.quantity import Quantity
from gateway.attribution.figures.series import Cells
from gateway.attribution.figures.timing import FIGURE, PERIOD
from gateway.attribution.figures.vocabulary import ORDINALS

_DENIED = re.compile(DENIAL + FIGURE)
_SHORTER = re.compile(r"(?i)\b(?:quarterly|monthly) (?!report|result|filing)")
_OF_SEVERAL = re.compile(rf"\bboth {PERIOD} and {PERIOD}|\band [A-Z]\w+ (?:each|both)\b")
_OF_ANOTHER = re.compile(
    r"(?i)\b(?:['’]s (parent|rival|competitor)|(?<![a-z])(competitor|rival|industry)(?:['’]s|s['’]))"
)
_LEAVING_OUT = re.compile(r"(?i)\b(?:excluding|ex-|net of|without) ?([^\W\d][\w&-]+)")
_RANK = re.compile(
    rf"\b(?:({'|'.join(ORDINALS)})[ -])?(?:(highest|largest|biggest)|lowest|smallest) ([^,;{FIGURE}]{{1,30}})"
)
# The least and the most that a value may be, as a multiple of the one before.
_FACTORS = {
    "flat": (0.97, 1.03),
    "unchanged": (0.98, 1.02),
    "doubled": (1.8, 3),
    "tripled": (2.7, 4),
    "halved": (0.3, 0.56),
}
_FACTOR = re.compile(rf"\b(?:{'|'.join(_FACTORS)})\b")
_MOST_RANKED = 1000


def qualified(figure: Figure, reading: Reading) -> Reading | None:
    """The reading with any doubt that the words raise, or None if they rule it out."""
    value = reading.quantity
    is_in_table = not value.place or value.place().cell is not None
    if (is_in_table and _DENIED.search(figure.own.text)) or _is_for_longer(figure, value):
        return None
    doubt = _of_others(figure, value) or _out_of_rank(figure, reading) or _other_move(figure, reading)
    return replace(reading, doubt=doubt) if doubt and not reading.doubt else reading


def _is_for_longer(figure: Figure, value: Quantity) -> bool:
    """A year's revenue is not a quarter's, nor December's."""
    held, text = value.period, figure.own.text
    if (
        not (held.year and value.terms & (words.FLOWS | {words.MARGIN}))
        or held.quarter
        or held.half
        or held.month
        or value.is_computed
    ):
        return False
    if not held.months:
        opening = value.place().source.content.text[:1500] if value.place else ""
        is_annual = not re.search(
            r"(?i)\bquarter|\bq[1-4]\b|months", opening + (value.place().quote if value.place else "")
        )
        return is_annual and any(asked.quarter for asked in figure.own.when.periods)
    is_month = any(asked.month and not (asked.day or asked.months) for asked in figure.own.when.periods)
    return (
        bool(_SHORTER.search(text) or (is_month and not re.search(r"\b(?:year|end)", text)))
        and "quarter" not in value.terms
    )


def _of_others(figure: Figure, value: Quantity) -> str:
    text = figure.own.text
    if _OF_SEVERAL.search(text) and not value.is_computed:
        return "This is the figure for one of those that the claim names."
    for match in filter(None, (_OF_ANOTHER.search(text), None if value.is_computed else _LEAVING_OUT.search(text))):
        word = match[match.lastindex or 0]
        if not value.terms.union(*(words.terms(each.quote) for each in value.evidence())).issuperset(words.terms(word)):
            return f"The source gives this figure, and says nothing of “{word}”."
    return ""


def _out_of_rank(figure: Figure, reading: Reading) -> str:
    """ "The highest P/E" among a list of companies, or among those that share a word of the claim, such as a sector."""
    cells, ranked = reading.series, _RANK.search(figure.own.text)
    if not (ranked and isinstance(cells, Cells) and cells.sheet.lists_entities and len(cells.timeline) == 1):
        return ""
    if cells.column.terms.isdisjoint(words.terms(ranked[3])[:1]):
        return ""
    rows = [row for row in cells.sheet.rows.lines[:_MOST_RANKED] if not row.is_total]
    kinds = (cells.sheet.rows.index[term] for term in cells.row.terms & figure.said)
    for group in (rows, *(lines for lines in kinds if len(lines) > 1)):
        values = [each.value for row in group if (each := Cells(cells.shelf, cells.sheet, row, cells.column).at(0))]
        for sign in (1, -1) if reading.quantity.value < 0 else (1 if ranked[2] else -1,):
            if sum(sign * each > sign * reading.quantity.value for each in values) == ORDINALS.get(ranked[1], 1) - 1:
                return ""
    return f"The source does not show that it is the {ranked[0].strip()}."


def _other_move(figure: Figure, reading: Reading) -> str:
    if figure.cues.is_move or figure.cues.role in ("from", "versus") or not (word := _FACTOR.search(figure.own.text)):
        return ""
    least, most = _FACTORS[word[0]]
    factors = [reading.quantity.value / old.value for old in reading.earlier() if old.value]
    if not factors or any(least <= factor <= most for factor in factors):
        return ""
    return f"“{word[0].capitalize()}” is not borne out: the source shows a change of {factors[0] - 1:+.1%}."
