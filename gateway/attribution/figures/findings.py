"""The finding on one figure: the first of its readings that it matches, or else what the sources give instead."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from gateway.attribution.figures import quantity
from gateway.attribution.figures.amounts import Unit
from gateway.attribution.figures.figure import Figure, Reading
from gateway.attribution.figures.patterns import EITHER_WAY
from gateway.attribution.figures.quantity import Quantity
from gateway.attribution.figures.vocabulary import CURRENCY_SIGNS
from gateway.domain.claim import Evidence, Fault, Verdict
from gateway.domain.source import Source

_FAR = 20
_SIGNS = {frozenset(codes.split()): sign for sign, codes in CURRENCY_SIGNS.items()} | {
    frozenset(["USD"]): "$",
    frozenset(["JPY"]): "¥",
}


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Verdict
    # What was vouched for.
    quantity: Quantity | None = None
    evidence: Sequence[Evidence] = ()
    working: str = ""
    fault: Fault | None = None
    note: str = ""


def vouched(figure: Figure, reading: Reading, others: Iterable[Reading] = ()) -> Finding:
    """`others` are what other sources give for the same words."""
    value = reading.quantity
    if wrong_way := _wrong_way(figure, reading):
        return wrong_way
    evidence, note = value.evidence(), reading.doubt
    if not note and (rival := _disagreeing(figure, {each.source for each in evidence}, others)):
        conflicts = _conflicts(rival)
        origin = conflicts[0].source.origin
        evidence, note = (
            evidence + conflicts,
            f"Sources disagree: {origin.filename or origin.name} gives {written(figure, rival)}.",
        )
    verdict = Verdict.PARTIAL if reading.doubt else Verdict.COMPUTED if value.is_computed else Verdict.SUPPORTED
    return Finding(verdict, value, evidence, working(figure, value), note=note)


def but_for_scale(figure: Figure, reading: Reading) -> Reading | None:
    """A statement that was cut from its page has lost its "in millions", and can neither prove a scale nor deny it."""
    scale, value = figure.amount.scale, reading.quantity
    if not (scale and scale > 1 and value.is_unscaled and value.unit is Unit.PLAIN):
        return None
    scaled = replace(value, scale=scale)
    doubt = f"The source does not say that its figures are in{quantity.scale_word(scale)}s."
    return replace(reading, quantity=scaled, doubt=doubt) if figure.matches(scaled) else None


def untraced(figure: Figure) -> Finding:
    return Finding(Verdict.UNSUPPORTED, fault=Fault(figure.stated))


def contradicted(figure: Figure, value: Quantity, stated: str = "", instead: str = "") -> Finding:
    conflicts = _conflicts(value)
    shown = instead or written(figure, value)
    # Where only the sign is wrong, the source's figure shows its own.
    is_sign = (
        not instead
        and value.value > 0
        and (figure.cues.direction * figure.cues.is_move < 0 or (figure.cues.polarity < 0 and not figure.is_ratio))
    )
    fault = Fault(stated or figure.stated, f"+{shown}" if is_sign else shown, tuple(conflicts))
    verdict = Verdict.UNSUPPORTED if not instead and _is_slip(figure, value) else Verdict.CONTRADICTED
    return Finding(verdict, None, conflicts, working(figure, value), fault)


def _is_slip(figure: Figure, value: Quantity) -> bool:
    """A result that is one out in its last digit may come of rounding along the way. It is flagged all the same."""
    amount = figure.amount
    apart = [abs(abs(shown) - amount.size) for shown in figure.values(value)]
    return value.is_computed and amount.digits > 1 and any(1 < each / amount.tolerance < 3 for each in apart)


def contradiction(figure: Figure, readings: Sequence[Reading]) -> Quantity | None:
    """The value that the sources give for the very thing named, if there is just one."""
    if figure.supposed or figure.amount.bound:
        return None
    named = [each for each in readings if each.named and _is_comparable(figure, each.quantity)]
    named = [each for each in named if each.is_primary] or named
    # With the right digits and the wrong sign, there is no doubt what was meant.
    for each in named:
        if figure.cues.is_move and any(figure.amount.shows(abs(value)) for value in figure.values(each.quantity)):
            return each.quantity
    if not named or not named[0].sure:
        return None
    first = written(figure, named[0].quantity)
    agreed = all(written(figure, each.quantity).lstrip("-") == first.lstrip("-") for each in named)
    near = figure.amount.hedged and any(
        abs(abs(value) - figure.amount.size) < 0.1 * figure.amount.size for value in figure.values(named[0].quantity)
    )
    return named[0].quantity if agreed and not near and not _is_unlike(figure, named[0].quantity) else None


def _is_unlike(figure: Figure, value: Quantity) -> bool:
    """A figure of another order of size, and with other digits, is likelier about something else than mistaken."""
    size, held = figure.amount.size, [abs(each) for each in figure.values(value)]
    if not (size and held and all(1e-30 < each < 1e30 for each in held)) or any(
        1 / _FAR < size / each < _FAR for each in held
    ):
        return False
    return not any(figure.amount.shows(each * 10.0 ** round(math.log10(size / each))) for each in held)


def _is_comparable(figure: Figure, value: Quantity) -> bool:
    return bool(figure.values(value)) or (figure.amount.is_rate and bool(value.percent))


def _wrong_way(figure: Figure, reading: Reading) -> Finding | None:
    """ "Rose to 5" where every value that it may have come from is higher."""
    cues = figure.cues
    if cues.is_move or cues.role != "to" or not cues.direction or cues.verb.startswith(EITHER_WAY):
        return None
    earlier = list(reading.earlier())
    if earlier and all(goes_against(figure, reading.quantity, old) for old in earlier):
        return against(figure, reading.quantity, earlier[0])
    return None


def goes_against(figure: Figure, new: Quantity, old: Quantity) -> bool:
    change = quantity.difference(new, old)
    return change is not None and not (new.value < 0 and old.value < 0) and change.value * figure.cues.direction < 0


def against(figure: Figure, new: Quantity, old: Quantity) -> Finding:
    move = "a fall" if figure.cues.direction > 0 else "a rise"
    stated = f"{figure.cues.verb} {figure.cues.role} {figure.stated}"
    return out_of_order(figure, new, old, stated, f"{move} from {written(figure, old)} to {written(figure, new)}")


def out_of_order(figure: Figure, first: Quantity, second: Quantity, stated: str, instead: str) -> Finding:
    both = replace(first, place=None, formula="{} - {}", parts=(first, second))
    return replace(contradicted(figure, both, stated, instead), working="")


def _disagreeing(figure: Figure, cited: set[Source], others: Iterable[Reading]) -> Quantity | None:
    by_source: dict[Source, list[Reading]] = {}
    for reading in others:
        if reading.named and not reading.quantity.is_computed and reading.quantity.place:
            source = reading.quantity.place().source
            if source not in cited and source.origin.kind != "query":
                by_source.setdefault(source, []).append(reading)
    if any(source.origin.kind == "query" for source in cited):
        return None
    for readings in by_source.values():
        if not any(_is_rounding(figure, each.quantity) for each in readings) and (
            value := contradiction(figure, readings)
        ):
            return value
    return None


def _is_rounding(figure: Figure, value: Quantity) -> bool:
    """Whether a source says the same, perhaps with fewer digits."""
    decimals = len(quantity.number(value.value).partition(".")[2])
    return figure.matches(value) or any(
        shown and abs(abs(shown) - figure.amount.size) <= 0.5 * 10**-decimals * abs(shown / value.value)
        for shown in figure.values(value)
    )


def _conflicts(value: Quantity) -> list[Evidence]:
    return [replace(each, role="conflict") for each in value.evidence()]


def working(figure: Figure, value: Quantity) -> str:
    return f"{value.working()} = {written(figure, value, 1)}" if value.is_computed else ""


def written(figure: Figure, value: Quantity, extra_digits: int = 0) -> str:
    """A quantity in the figure's units where they can express it, and else in its own."""
    amount = figure.amount
    shown = next(iter(figure.values(value)), None)
    unit, scale = amount.unit, amount.scale or 1
    if shown is None and value.percent:
        shown, unit = value.value * value.percent, Unit.POINTS if value.unit is Unit.POINTS else Unit.PERCENT
    elif shown is None or (
        unit is Unit.PLAIN and value.unit is Unit.PLAIN and shown and not 0.01 < abs(shown) / (amount.size or 1) < 100
    ):
        size = value.value * value.scale
        scale = next((each for each in (1e9, 1e6) if abs(size) >= each), 1)
        shown, unit, extra_digits = size / scale, value.unit, 2
    text = quantity.number(abs(shown), amount.decimals + extra_digits)
    in_full = quantity.number(abs(shown))
    decimals = len(in_full.partition(".")[2])
    if (
        not re.search("[1-9]", text)
        or (amount.decimals <= decimals <= amount.decimals + 2 and (extra_digits or not value.is_computed))
        or (extra_digits and decimals < amount.decimals + extra_digits)
    ):
        text = in_full
    currency = value.currency if unit is Unit.PLAIN and (amount.currency or value.scale > 1) else frozenset()
    sign = _SIGNS.get(currency) or (f"{min(currency)} " if currency else "")
    return f"{'-' if shown < 0 else ''}{sign}{text}{quantity.scale_word(scale) if unit is Unit.PLAIN else unit.value}"
