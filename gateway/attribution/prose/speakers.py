"""Whether a claim gives words from a transcript to the one who said them, on the call where they did."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gateway.attribution.prose.quotations import unquoted
from gateway.domain.claim import Evidence
from gateway.facts.speech import speech_of
from gateway.language.periods import Overlap, Period, find_periods, overlap
from gateway.language.spelling import any_of
from gateway.language.turns import CALL, ROLES, WORDS, Speech, roles_in
from gateway.language.wording import merged

# The one who is spoken to, to the end of their name and role.
_ADDRESSED = re.compile(
    rf"(?<![Aa]ccording )\b(?i:{any_of(WORDS['addressing'])}) (?:(?:the|an?) )?(?:analysts?\b ?)?(?:[A-Z][\w'’.-]* ?)*"
)
_COMPANY = re.compile(rf"\b(?:{any_of(WORDS['company'])})\b(?!['’]s)", re.IGNORECASE)
_SPEECH = re.compile(rf"\b(?:{any_of(WORDS['speech'])})\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+")
_OUTSIDERS = {"analyst", "operator"}
# How far before the word "call" its period may end, and what may stand between that word and a period after it.
_BEFORE_CALL = re.compile(r"(?:['’]s)?(?: [a-z]+){0,3} ", re.IGNORECASE)
_AFTER_CALL = re.compile(r" (?:for|on|of|in) (?:the )?")


def credited(evidence: Evidence) -> Evidence:
    """With its speaker and call, if it is from a transcript."""
    found = speech_of(evidence)
    return replace(evidence, speaker=found[0].speaker, call=found[0].call) if found else evidence


def is_credited(claim: str, evidence: Evidence) -> bool | None:
    """None where the claim names a role that the transcript gives to nobody."""
    frame = unquoted(claim)
    if not _has_credit(claim) or not (found := speech_of(evidence)):
        return True
    speech, everyone = found
    # Whoever the words themselves are about is not their speaker.
    spoken = set(_WORD.findall(evidence.quote)) - set(_WORD.findall(speech.speaker))
    credit = _WORD.sub(lambda word: "" if word[0] in spoken else word[0], _ADDRESSED.sub(" ", frame))
    return _is_call(frame, speech.call) and _is_speaker(credit, speech, everyone)


def without_credit(claim: str, evidence: Sequence[Evidence]) -> str:
    """The claim without its words for who spoke and on which call, which are no part of what was said."""
    found = list(filter(None, map(speech_of, evidence))) if _has_credit(claim) else []
    if not found:
        return claim
    for start, end, _ in reversed(_calls_in(claim)):
        claim = claim[:start] + claim[end:]
    for pattern in (_SPEECH, _COMPANY, CALL, *ROLES.values()):
        claim = pattern.sub("", claim)
    named = " ".join(f"{speech.call} {each.name}" for speech, everyone in found for each in (speech, *everyone))
    known = {*_WORD.findall(named), "earnings"}
    return _WORD.sub(lambda word: "" if word[0] in known else word[0], claim)


def _has_credit(claim: str) -> bool:
    return unquoted(claim) != claim or bool(_SPEECH.search(claim) or _calls_in(claim))


def _is_speaker(frame: str, speech: Speech, everyone: Sequence[Speech]) -> bool | None:
    names, own = set(re.findall(r"\b[A-Z][\w-]+", frame)), set(speech.name.split())
    if any(names & set(other.name.split()[-1:]) - own for other in everyone):
        return False
    said, held = roles_in(frame), roles_in(speech.role)
    if not said:
        return not (_COMPANY.search(frame) and held & _OUTSIDERS)
    if held or any(said & roles_in(other.role) for other in everyone if not said & _OUTSIDERS):
        return bool(said & held)
    return None


def _is_call(frame: str, call: str) -> bool:
    periods = [period for _, _, period in find_periods(call)]
    # A call has a date, and the name of the period that it reports on.
    dates, name = [each for each in periods if each.month], merged(each for each in periods if not each.month)
    for _, _, asked in _calls_in(frame):
        held = dates if asked.month else [name] * name.is_dated
        if held and all(overlap(asked, each) is Overlap.NO for each in held):
            return False
    return True


def _calls_in(text: str) -> list[tuple[int, int, Period]]:
    """The periods by which a text names calls."""
    words = list(CALL.finditer(text))
    return [
        (start, end, period)
        for start, end, period in (find_periods(text) if words else ())
        if any(
            _BEFORE_CALL.fullmatch(text, end, at.start()) or _AFTER_CALL.fullmatch(text, at.end(), start)
            for at in words
        )
    ]
