"""Each amount of a sentence with the words that bear on it. Answers and sources are read alike.

An amount owns the words before it in its clause and the noun that follows it. It borrows from the amounts and clauses
before it, nearest first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

from gateway.language.amounts import Amount, Unit
from gateway.language.clauses import Clause, clauses, is_range, periods_in, shared_year, until
from gateway.language.periods import Period
from gateway.language.tokens import Token
from gateway.language.vocabulary import BASIS, MEASURE, vocabulary
from gateway.language.wording import NOTHING, Wording, joined, wording

Run = Sequence[Token]
# An amount borrows from this many parts of its sentence at most, so that a long one costs linear time.
_REACH = 8
_OVER = {"over": "up", "under": "down"}


class Role(Enum):
    LEVEL = auto()
    # The level that another is compared with: "up from 5".
    BASE = auto()
    CHANGE = auto()
    # "7% of sales", "0.7x equity".
    SHARE = auto()


@dataclass(slots=True, eq=False)
class Mention:
    amount: Amount
    role: Role = Role.LEVEL
    own: Wording = NOTHING
    # The rest of the sentence that it may borrow from, nearest first.
    borrowed: tuple[Wording, ...] = ()
    # What it is a share of, or is compared with.
    other: Wording = NOTHING
    periods: list[Period] = field(default_factory=list)
    # Whether those stand in its own clause, and whether they are the ends of a range.
    is_dated: bool = False
    is_range: bool = False
    # Whether they are borrowed from a sentence that speaks of other times too.
    is_guessed: bool = False
    # The period after "from", "since" or "than".
    base: Period | None = None
    # 1 or -1 where the words say that it rose or fell, by this much or to this level.
    direction: int = 0
    # Whether the word before "to 5" may be a verb of movement that the vocabulary lacks.
    has_odd_verb: bool = False
    # Whether both the level that it moved from and the one that it moved to are given.
    has_base: bool = False
    # Whether it is of another time than the rest of its sentence, as in "after a loss of 5".
    is_apart: bool = False


def mentions(run: Run) -> list[Mention]:
    parts = clauses(run)
    found: list[Mention] = []
    earlier: list[Wording] = []
    # The periods of the clauses so far, for amounts that have none.
    standing: list[Period] = []
    since = None
    for last, part in pairwise([Clause([]), *parts]):
        if found and [each.term for each in part.before[:1]] == ["when"]:
            standing = found[-1].periods or standing
        subject = wording(until(part.before, "cause"))
        if part.amount:
            mention = _mention(part, part.amount)
            mention.is_apart = _is_apart(last, part)
            mention.borrowed = tuple(each for each in earlier[:_REACH] if each.terms)
            if found and not part.apart:
                _relate(found[-1], mention, part, is_bare=not subject.keywords)
            if part.aside and mention.is_dated and not subject.keywords and mention.role is Role.LEVEL:
                # "(2024: £388.0m)"
                mention.role = Role.BASE
            if mention.role is Role.BASE:
                mention.periods = mention.periods or list(found[-1].periods if found else standing)
            else:
                year = next((each.named_year for each in standing), 0)
                mention.periods = [each if each.named_year else each.in_year(year) for each in mention.periods] or list(
                    standing
                )
                is_lent = not (part.aside or mention.is_apart)
                standing = (periods_in(part.before)[0] or standing or mention.periods) if is_lent else standing
            mention.base = mention.base or (since if mention.role is Role.CHANGE else None)
            found.append(mention)
            subject = subject if subject.keywords - subject.names else mention.own
        elif not part.aside:
            periods, base = periods_in(part.before)
            standing, since = periods or standing, base or since
        if not part.aside:
            earlier = [subject, *earlier[:_REACH]]
    times = {each.period for each in run if each.period}
    for mention in found:
        mention.is_guessed = (len(times) > 1 and not mention.is_dated) or mention.own.has("weekday")
    if any(token.term in vocabulary()["respectively"] for token in run):
        _pair_up(found, parts)
    elif _is_pair(with_amounts := [part for part in parts if part.amount][:2]):
        _pair_up(found[:2], with_amounts)
    return found


def _is_apart(last: Clause, part: Clause) -> bool:
    """The word that says so opens its clause, or comes straight after the date of the figure before."""
    opening = [each for each in part.before[:2] if each.term != "and"][:1]
    linking = [each for before, each in pairwise(last.after) if before.period]
    return any(each.term in vocabulary()["sequence"] for each in (*opening, *linking))


def _is_pair(parts: Sequence[Clause]) -> bool:
    """ "A and B stand at 5 and 6" lists in order too."""
    if len(parts) < 2 or parts[0].after or [each.term for each in parts[1].before] != ["and"]:
        return False
    return sum(each.term == "and" for each in parts[0].before) == 1 and parts[0].before[0].term != "and"


def _mention(part: Clause, amount: Amount) -> Mention:
    known = vocabulary()
    before, after = part.before, until(part.after, "cause")
    lead = ["", "", *(each.term for each in before if each.term not in known["hedge"])]
    # The "more than" of "more than 5" belongs to the amount.
    lead = [*lead, ""] if amount.bound and lead[-1] in ("than", "of") else lead
    said = set(lead)
    mention = Mention(amount, is_range=is_range([*before, *after]))
    mention.periods, mention.base = periods_in([*before, *after])
    is_target = lead[-1] == "to" and not said.isdisjoint(known["move"])
    other: Run = ()
    # "Beat the $1.90 consensus" gives a level, and "beat by $1.90" a change.
    lead += ["than"] * bool(before and before[-1].term == "the" and lead[-1] in known["move"])
    if (
        lead[-1] in known["against"]
        or lead[-1] in known["beyond"]
        or (lead[-2] in known["against"] and lead[-1] in known["function"])
    ):
        mention.role = Role.BASE
        mention.periods = [*mention.periods, *filter(None, [mention.base])][:1]
        said -= known["beyond"] if lead[-1] not in known["beyond"] else set()
    elif not is_target and said.isdisjoint(known["change"]) and (shared := _share(before, after, amount)):
        mention.role, (before, other, after) = Role.SHARE, shared
    elif not is_target and (compared := _change(before, after, lead, amount)):
        mention.role, (before, other, after) = Role.CHANGE, compared
        said |= {_OVER.get(each.term, each.term) for each in after[:1]}
        mention.base = mention.base or next(iter(periods_in(other)[0]), None)
        mention.periods = [each for each in mention.periods if each != mention.base]
    elif lead[-1] == "of" and not mention.periods and (base := periods_in(before)[1]):
        # "From its June close of 5"
        mention.role, mention.periods = Role.BASE, [base]
    if is_target or mention.role in (Role.CHANGE, Role.BASE):
        mention.direction = bool(said & known["rise"]) - bool(said & known["fall"])
    mention.has_odd_verb = (
        lead[-1] == "to" and bool(lead[-2]) and lead[-2] not in known.known and lead[-2][0] not in (MEASURE, BASIS)
    )
    # In "in 2025 it went from 4" the year is not that of the 4.
    is_led = mention.role is Role.BASE and lead[-1] == "from" and not (mention.base or periods_in(after)[0])
    mention.is_dated = bool(mention.periods) and not is_led
    noun = until(until(after, "verb"), "move", start=2 if mention.role is Role.CHANGE else 0)
    mention.own, mention.other = joined([wording(before), wording(noun)]), wording(until(other, "verb"))
    return mention


def _share(before: Run, after: Run, amount: Amount) -> tuple[list[Token], Run, list[Token]] | None:
    """The part and the whole of "5% of B", "A as a percentage of B" and "the ratio of A to B"."""
    known = vocabulary()
    if amount.scale or amount.currency:
        return None
    follows = after[0].term if after else ""
    if amount.unit in (Unit.PERCENT, Unit.TIMES) and (
        follows == "of" or (amount.unit is Unit.TIMES and follows[:1] == MEASURE and after[0].start > amount.end)
    ):
        return list(before), after, []
    if (at := next((at for at, token in enumerate(before) if token.term in known["share"]), None)) is None:
        return None
    if wording(before[:at]).keywords:
        return list(before[:at]), before[at + 1 :], list(after)
    cuts = (
        cut
        for cut in range(at + 2, len(before))
        if before[cut].term in known["to_whole"] and wording(before[cut:]).terms
    )
    cut = max(cuts, default=len(before))
    return list(before[at + 1 : cut]), before[cut + 1 :], list(after)


def _change(before: Run, after: Run, lead: list[str], amount: Amount) -> tuple[list[Token], Run, list[Token]] | None:
    """The words of "rose 5", "growth was 5", "beat B by 5" and "5 above B", with what it is compared with set apart."""
    known = vocabulary()
    follows = after[0].term if after else ""
    against = next((at + 1 for at, each in enumerate(after) if each.term in known["against"]), len(after))
    is_over = follows in known["over"] and (len(after) == 1 or wording(after[1:3]).bases)
    if follows in known["beyond"] or is_over:
        return list(before), after[1:], list(after[:1])
    # In "revenue of 5 beat the estimate" the amount is the subject.
    if follows in known["comparing"] or (
        follows in known["change"] and not (lead[-1] == "of" and lead[-2][:1] == MEASURE)
    ):
        return list(before), after[against:], list(after[:against])
    verb = max((at for at, each in enumerate(before) if each.term in known["move"]), default=len(before)) + 1
    if lead[-1] == "by" and wording(before[verb:]).keywords:
        return list(before[:verb]), before[verb:], list(after)
    is_signed = amount.sign and amount.is_rate and (follows in known["year_on_year"] or amount.unit is not Unit.PERCENT)
    if (
        lead[-1] in known["move"]
        or lead[-1] == "by"
        or is_signed
        or not (known["change"] | known["gap"] | known["compound"]).isdisjoint(lead)
    ):
        return list(before), after[against:], list(after[:against])
    return None


def _relate(last: Mention, mention: Mention, part: Clause, *, is_bare: bool) -> None:
    """What two neighbours say of each other, as in "rose 7% to 5 in 2024" and "from 4 to 5"."""
    link = part.before[0].term if part.before else ""
    is_level = mention.role is Role.LEVEL
    if link == "to" and is_bare and last.role in (Role.CHANGE, Role.BASE):
        mention.direction, mention.has_base = mention.direction or last.direction, True
        last.has_base = last.has_base or last.role is Role.BASE
    # A period after the second of two figures is the first's too, unless the two are of one thing.
    shares_period = link in ("to", "or", "on", "of") if is_bare else link == "and" and not periods_in(part.before)[0]
    if shares_period and not (last.periods or Role.BASE in (last.role, mention.role)):
        last.periods = list(mention.periods)
    if mention.role is Role.BASE and is_bare:
        last.has_base, last.base = True, last.base or next(iter(mention.periods), None)
        mention.direction = mention.direction or (last.direction if link == "from" else 0)
    # "Sales were up 5% and earnings 7%."
    has_verb = any(each.term in vocabulary()["verb"] or each.term in ("of", "at", "to") for each in part.before)
    is_pair = link == "and" and not has_verb and mention.amount.unit is last.amount.unit is Unit.PERCENT
    if ((link == "or" and is_bare) or is_pair) and is_level and last.role is Role.CHANGE:
        mention.role, mention.direction, mention.base, mention.other = last.role, last.direction, last.base, last.other
    if part.aside and is_bare and last.role is Role.CHANGE and last.other.keywords:
        # "5 points ahead of utilities (11%)"
        mention.borrowed = (last.other, *mention.borrowed)
    if part.aside and is_level and mention.amount.sign and mention.amount.is_rate and not last.amount.is_rate:
        mention.role = Role.CHANGE
    if not mention.periods and mention.role in (Role.CHANGE, Role.SHARE) and last.role is not Role.BASE:
        mention.periods = list(last.periods)


def _pair_up(found: Sequence[Mention], parts: Sequence[Clause]) -> None:
    """ "5 and 6 in 2023 and 2024, respectively": a list of periods, or of names, goes with as many amounts."""
    periods = shared_year([each.period for part in parts for each in (*part.before, *part.after) if each.period])
    subject = next((part.before for part in parts if part.amount), [])
    cuts = [-1, *(at for at, token in enumerate(subject) if token.term in (",", "and")), len(subject)]
    names = [subject[start + 1 : end] for start, end in pairwise(cuts) if end > start + 1]
    for at, mention in enumerate(found):
        if len(periods) > 1 and len(found) % len(periods) == 0:
            mention.periods = [periods[at % len(periods)]]
        else:
            mention.borrowed = (wording(subject), *mention.borrowed[bool(at) :])
            mention.own = wording(names[at] if len(names) == len(found) else subject)


def assertions(run: Run) -> list[Mention | None]:
    """For each clause of a sentence without amounts: what it says rose, fell or is an extreme, if it says so."""
    known = vocabulary()
    found: list[Mention | None] = []
    cuts = [at for at, token in enumerate(run) if token.term in known["parting"] or token.term in (",", ";")]
    for start, end in pairwise([-1, *cuts, len(run)]):
        clause = until(run[start + 1 : end], "cause")
        verbs = [at for at, token in enumerate(clause) if token.term in known["rise"] or token.term in known["fall"]]
        periods, base = periods_in(clause)
        mention = Mention(Amount(0), own=wording(clause), periods=periods or periods_in(run)[0], base=base)
        is_extreme = not verbs and (mention.own.has("highest") or mention.own.has("lowest"))
        if len(verbs) == 1 and not mention.own.has("denial"):
            verb = clause[verbs[0]].term
            cut = verbs[0] + 1 if verb in known["outdoing"] | known["beyond"] else len(until(clause, "against"))
            mention.direction = 1 if verb in known["rise"] else -1
            mention.own, mention.other = wording(clause[:cut]), wording(clause[cut:])
        found += [mention if mention.direction or is_extreme else None] * bool(mention.own.terms)
        found += [None] * (len(clause) < end - start - 1)
    return found
