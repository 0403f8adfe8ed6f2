"""Whether a question asks what differs between two of a company's reports."""

import re

from gateway.facts.statements import FILINGS
from gateway.language.spelling import any_of, listed

_NEW, _COMPARING, _PARTS = (
    re.compile(rf"\b(?:{any_of(listed(FILINGS[name]))})\b", re.IGNORECASE)
    for name in ("whats_new", "comparing", "report_parts")
)
_BASELINE = re.compile(
    rf"\b(?:{any_of(listed(FILINGS['baseline']))}) (?:the |its )?(?:fiscal (?:year )?|FY ?|Q)?\d", re.IGNORECASE
)


def asks_for_changes(question: str, *, names_a_section: bool = False) -> bool:
    """ "What changed in revenue?" asks for figures, and "What does it say about changes in the law?" for a passage."""
    asked = question.replace("’", "'").partition(" about ")[0]
    return bool(_NEW.search(asked) or (_COMPARING.search(asked) and (names_a_section or _PARTS.search(asked))))


def starts_from_a_year(question: str) -> bool:
    """The year is that of the earlier report in "new since 2021", and of the later one in "new in 2021"."""
    return bool(_BASELINE.search(question))
