"""Text cut into words, alike for `netIncome`, `net_income` and "Net income", and for `year_10` and "ten-year"."""

import re
from typing import NamedTuple

from gateway.language.spelling import LISTS, NUMBER_WORDS, any_of, stem

JOINERS = frozenset(LISTS["joiners"])
_COUNT = rf"\d{{1,3}}|{any_of(NUMBER_WORDS)}|twenty|thirty"
_COUNTS = NUMBER_WORDS | {"twenty": 20, "thirty": 30}
_LENGTH = "day|week|month|quarter|year|wk|mo|yr"
_LETTER = r"[^\W\d_]"
_WORD = re.compile(
    rf"(?<![^\W_])(?:(?i:(?P<count>{_COUNT})[ _-]?(?P<length>{_LENGTH})s?|(?P<short_count>\d{{1,3}})(?P<short>[dwmy])"
    rf"|(?P<length_first>{_LENGTH})_(?P<count_last>\d\d?))(?![^\W_]))"
    rf"|{_LETTER}+n['’]t\b|[A-Z](?:\.[A-Z]\b)+\.?|[A-Z]{{2,}}s(?![a-z])|[A-Z]+(?=[A-Z][a-z]{{2}})|[A-Z]+(?!{_LETTER})"
    rf"|{_LETTER}+?(?:(?<=[a-z]{{2}})(?=[A-Z])|(?!{_LETTER}))|\d+(?:\.\d+)?|[%&,;:()|=▲▼↑↓]|(?<= )[-–](?= )|—"
)
_SIGNS = {"%": "percent", "&": "and"}


class Word(NamedTuple):
    stem: str
    start: int
    end: int
    # As written, without the dots of "U.S.".
    text: str


def is_span(term: str) -> bool:
    return term[0].isdigit() and term[-1] in "dwmqy"


def words(text: str, start: int = 0, end: int | None = None) -> list[Word]:
    """Punctuation that parts a sentence counts as words. A length of time is one word, such as "10y"."""
    found = []
    for match in _WORD.finditer(text, start, len(text) if end is None else end):
        written = match[0]
        if match.lastgroup:
            count = (match["count"] or match["short_count"] or match["count_last"]).lower()
            length = match["length"] or match["short"] or match["length_first"]
            root = f"{_COUNTS.get(count) or int(count)}{length[0].lower()}"
        elif (
            len(written) == 1
            and written.isupper()
            and re.fullmatch(r"[^\W\d] ", text[match.start() - 2 : match.start()])
        ):
            # The letter of "Class A" is no article.
            root = written if written.lower() in "aist" else written.lower()
        elif written.endswith(("n't", "n’t")):
            root = "not"
        elif written[0].isalpha():
            written = written.replace(".", "")
            root = written.lower() if written.lower() in JOINERS else stem(written)
        else:
            root = _SIGNS.get(written) or (written.rstrip("0").rstrip(".") if "." in written else written)
        found.append(Word(root, match.start(), match.end(), written))
    return found
