"""A sentence cut at its punctuation and conjunctions, into parts of one amount each at most."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gateway.language.amounts import Amount
from gateway.language.periods import Period
from gateway.language.tokens import MARKS, Token
from gateway.language.vocabulary import vocabulary
from gateway.language.wording import wording

_COMMA = Token(",", 0, 0)


@dataclass(slots=True, eq=False)
class Clause:
    before: list[Token]
    amount: Amount | None = None
    after: list[Token] = field(default_factory=list)
    # Whether a semicolon stands before it, and whether it is in brackets.
    apart: bool = False
    aside: bool = False
    follows_colon: bool = False


def clauses(run: Sequence[Token]) -> list[Clause]:
    known = vocabulary()
    parts = [Clause([])]
    depth = 0
    for token in run:
        part, term = parts[-1], token.term
        if token.amount and part.amount:
            cut = _cut(part.after)
            parts.append(Clause(part.after[cut:], token.amount, aside=depth > 0))
            del part.after[cut:]
        elif token.amount:
            part.amount = token.amount
        elif term in ("(", ")"):
            depth = max(0, depth + (1 if term == "(" else -1))
            parts.append(Clause([], aside=depth > 0))
        elif term in MARKS and (part.amount or term in ",;|:"):
            parts.append(Clause([], apart=term == ";", aside=depth > 0, follows_colon=term == ":"))
        elif term in known["contrast"] or (part.amount and term in known["parting"]):
            parts.append(Clause([token], aside=depth > 0))
        else:
            (part.after if part.amount else part.before).append(token)
    return _gathered([part for part in parts if part.amount or part.before])


def _gathered(parts: list[Clause]) -> list[Clause]:
    """Joins to its amount what only dates or qualifies it, as "(October 21)" does, and the pieces of a subject."""
    result: list[Clause] = []
    for at, part in enumerate(parts):
        last = result[-1] if result and not part.apart else None
        is_whole_aside = part.aside and not (at + 1 < len(parts) and parts[at + 1].aside and parts[at + 1].amount)
        if last and last.amount and not part.amount and (is_whole_aside or (part is parts[-1] and _qualifies(part))):
            last.after += [_COMMA, *part.before]
        elif last and not last.amount and (part.aside or last.aside or _is_list(last, part)):
            last.before += [_COMMA, *part.before]
            last.amount, last.after, last.aside = (
                part.amount,
                part.after,
                part.aside and (last.aside or not part.amount),
            )
        else:
            result.append(part)
    return result


def _qualifies(part: Clause) -> bool:
    said = wording(part.before)
    return said.keywords <= said.bases and not said.has("move")


def _is_list(last: Clause, part: Clause) -> bool:
    """Whether a comma stands within the subject, as in "Goodwill, net was 5" and "A, B and C together came to 5"."""
    known = vocabulary()
    if part.follows_colon:
        # "Revenue: 5" is one clause, and "It was a good year: revenue was 5" two.
        return not wording(part.before).keywords
    if last.before[-1].period and part.before and part.before[0].period:
        return True
    has_verb = any(each.term in known["verb"] or each.period for each in last.before)
    is_opening = last.before[0].term in known["function"] and last.before[0].term != "the"
    return not (has_verb or is_opening or any(each.term in known["move"] for each in part.before[:1]))


def _cut(between: Sequence[Token]) -> int:
    """Where the words that follow one amount end, and those that lead to the next begin."""
    known, terms = vocabulary(), [each.term for each in between]
    dated = max((at for at, each in enumerate(between) if each.period), default=-1)
    links = [at for at, term in enumerate(terms) if at > dated and (term in known["against"] or term in ("to", "plus"))]
    verbs = [at for at, term in enumerate(terms) if term in known["move"] or term in known["verb"]]
    if verbs and (terms[-1:] == ["by"] or terms[verbs[0]] in known["outdoing"]):
        return verbs[0]
    if terms[:1] == ["of"] and len(terms) < 5 and terms[-1] in ("s", "the", "a", "of", "its", "it"):
        return 1
    if links:
        return links[0] - (links[0] > 1 and terms[links[0] - 1] in known["move"])
    joints = [at for at, term in enumerate(terms) if term in known["function"] and term not in known["hedge"]]
    if joints == [len(terms) - 1] and terms[-1] == "of":
        # "5 covered debts of 3"
        return 0
    # "5 of income on 8 of sales", but "5 on sales of 8".
    return next((at for at in reversed(joints) if terms[at] not in ("of", "s")), joints[0] if joints else len(terms))


def periods_in(run: Sequence[Token]) -> tuple[list[Period], Period | None]:
    """The periods that the words are about, and the one that they compare with."""
    known = vocabulary()
    found: list[Period] = []
    base, is_base = None, False
    for at, token in enumerate(run):
        if not token.period:
            is_base = token.term in known["against"] or (is_base and token.term in known.known)
        elif found and at > 1 and run[at - 2].period and run[at - 1].term == "of" and not found[-1].named_year:
            found[-1] = found[-1].in_year(token.period.year)
        elif is_base and not base:
            base, is_base = token.period, False
        else:
            found.append(token.period)
    if not base:
        return shared_year(found), None
    first, *rest = shared_year([base, *found])
    return rest, first


def is_range(run: Sequence[Token]) -> bool:
    """Whether two periods are joined by a dash, "to" or "through"."""
    dated = [at for at, token in enumerate(run) if token.period]
    return len(dated) == 2 and all(each.term in ("-", "–", "to", "through") for each in run[dated[0] + 1 : dated[1]])


def shared_year(periods: list[Period]) -> list[Period]:
    """In "December 31, 2024 and 2023" both are dates, and in "Q1 and Q2 2025" both are in that year."""
    if periods and (first := periods[0]).day and first.date_year:
        return [first._replace(date_year=each.year) if each == Period(each.year) else each for each in periods]
    year = next((each.named_year for each in reversed(periods) if each.named_year), 0)
    return [each if each.named_year or not year else each.in_year(year) for each in periods]


def until(run: Sequence[Token], word_class: str, start: int = 0) -> list[Token]:
    ends = vocabulary()[word_class]
    return list(run[: next((at for at in range(start, len(run)) if run[at].term in ends), len(run))])
