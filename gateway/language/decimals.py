"""Whether a text writes 1.234,5. Only 1.234 and 1,234 can be read both ways, and the numbers before them decide."""

import re

_FRACTION = r"(?:\d\d?|\d{4,6})(?![.,]?\d)"
_COMMA = re.compile(rf"(?<![\w.,\[])(?:\d+,{_FRACTION}|0,\d|\d{{1,3}}(?:\.\d{{3}})+,\d|\d{{1,3}}(?:\.\d{{3}}){{2}})")
_POINT = re.compile(rf"(?<![\w.,])(?:\d+\.{_FRACTION}(?!\.\s+[a-zä-ü])|0\.\d|\d{{1,3}}(?:,\d{{3}})+[.,]\d)")


class DecimalMarks:
    """For one text, whose sentences it must be given in order."""

    def __init__(self) -> None:
        self._lead = 0

    def has_comma(self, sentence: str) -> bool:
        own = len(_COMMA.findall(sentence)) - len(_POINT.findall(sentence))
        self._lead += own
        return self._lead > 0 and own >= 0
