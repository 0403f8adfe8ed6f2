"""The answer and the chat as the model reads them: without the figures.

Every figure of the answer is masked, vouched for or not, since one gives away another. Its currency, scale and unit
stay, and its sign goes with its digits.
"""

import re
from collections.abc import Iterator, Sequence

from gateway.attribution.second_look.doubts import Blank
from gateway.language.amounts import Amount
from gateway.language.tokens import amounts_in

HIDDEN = "{?}"
_DIGITS = re.compile(r"\.?\d(?:[\d.,'’ \xa0\u202f\u2009]*\d)?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_YEAR = re.compile(r"(?:19|20)\d\d")
_SIGNS = re.compile(r"^[-−–+]|(?<=[^\w\s])[-−–+]|[()]")
_HINT = re.compile(r" ?[\[【［]\s*(?:S\d[^\[\]\n]{0,40}|=[^\[\]\n]{0,400})[\]】］]")
# So many digits in a row are the figure, whatever they stand in.
_REVEALING_DIGITS = 3


def unmarked(text: str) -> str:
    """Braces are the gateway's own, so no text can pass for a mask or an address."""
    return text.replace("{", "(").replace("}", ")")


class Mask:
    def __init__(self, asked: Sequence[Amount]) -> None:
        self._asked = asked
        self._digits = {_significant(f"{each.size:.{each.decimals}f}") for each in asked}

    def answer(self, text: str, start: int, blanks: Sequence[Blank]) -> str:
        """`text` is the answer from `start` on."""
        pieces, at = [], 0
        for blank in blanks:
            first, last = blank.start - start, blank.end - start
            if at <= first and last <= len(text) and not blank.is_label:
                pieces += [self.repeats(text[at:first]), _blanked(unmarked(text[first:last]), f"{{{blank.name}}}")]
                at = last
        return "".join([*pieces, self.repeats(text[at:])])

    def repeats(self, text: str, *, every: bool = False) -> str:
        """Hides what is asked about wherever else it stands, however rounded or scaled; or `every` amount."""
        return "\n".join(self._line(line, every) for line in unmarked(_HINT.sub("", text)).split("\n"))

    def hides(self, amount: Amount) -> bool:
        return any(
            abs(amount.size * factor - each.size) <= max(each.tolerance, amount.tolerance * factor)
            for each in self._asked
            for factor in _factors(amount, each)
        )

    def _line(self, line: str, every: bool) -> str:
        for amount in reversed(amounts_in(line)):
            if every or self.hides(amount):
                line = line[: amount.start] + _blanked(line[amount.start : amount.end], HIDDEN) + line[amount.end :]
        return _NUMBER.sub(lambda found: HIDDEN if self._spells(found[0]) else found[0], line)

    def _spells(self, number: str) -> bool:
        digits = _significant(number)
        return len(digits) >= _REVEALING_DIGITS and digits in self._digits and not _YEAR.fullmatch(number)


def _factors(amount: Amount, other: Amount) -> Iterator[float]:
    yield 1
    if amount.scale or other.scale:
        yield (amount.scale or 1) / (other.scale or 1)
    if min(amount.digits, other.digits) > 1:
        yield from (1e-9, 1e-6, 1e-3, 1e-2, 1e2, 1e3, 1e6, 1e9)


def _significant(number: str) -> str:
    return re.sub(r"\D", "", number).strip("0")


def _blanked(figure: str, mask: str) -> str:
    """A figure without digits begins with its number in words."""
    figure = _SIGNS.sub("", figure)
    return (_DIGITS if _DIGITS.search(figure) else re.compile(r"\w+")).sub(mask, figure, count=1)
