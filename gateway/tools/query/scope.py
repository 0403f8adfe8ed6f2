"""Which rows an aggregate covers, where its labels do not say, and whether a claim speaks of those rows."""

import calendar
import re
from dataclasses import dataclass

# Words by which a claim says that its figure covers a stretch of time, or only the rows that meet a condition.
_STRETCH = re.compile(
    r"\b(?:from|between|since|after|before|until|through|to date|last|past|first|half|H[12]|Q[1-4]|YTD|period|"
    rf"those|these|{'|'.join(calendar.month_name[1:])})\b|\d\s*(?:–|to|and)\s*\d",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"\b(?:above|below|over|under|than|least|most|exceed\w*|exclud\w+|except|without|with|when|where|among|and|"
    r"those|these|such|positive|negative|up|down|rose|fell)\b|[<>≤≥]",
    re.IGNORECASE,
)
_OPEN_ENDED = re.compile(r"\b(?:from|since|after|before|until|through|to)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Scope:
    # Whether conditions on time, or others, left out rows.
    cut_by_time: bool = False
    cut_otherwise: bool = False
    # What was put together in one figure: the names, such as symbols, and the years.
    names: frozenset[str] = frozenset()
    years: frozenset[str] = frozenset()

    def fits(self, claim: str) -> bool:
        """March's total is no evidence for "the total", nor the total of all symbols for one symbol's."""
        if (self.cut_by_time and not _STRETCH.search(claim)) or (self.cut_otherwise and not _CONDITION.search(claim)):
            return False
        one_year = _names_one(claim, self.years) and not _OPEN_ENDED.search(claim)
        return not one_year and not _names_one(claim, self.names)


def _names_one(claim: str, pooled: frozenset[str]) -> bool:
    present = (name for name in pooled if name in claim)
    return len(pooled) > 1 and sum(bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", claim)) for name in present) == 1
