"""Columns of prose, and tables that stand beside prose or each other: a page's lines in the order they are read."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from gateway.sources.formats.notation import is_period
from gateway.sources.formats.pdf.lines import Line, Phrase, line, lines, words_of

_WORDED = re.compile(r"[^\W\d_]{3}")
_SENTENCE_END = re.compile(r"[\w%)]{2}\.(?: |$)")
_GUTTERS_TRIED = 4
_MOST_PANELS = 12
# Points by which the lines of a column may start left of its usual edge.
_SLACK = 4


@dataclass(frozen=True, slots=True)
class Panel:
    lines: list[Line]
    # For one that has another to its left: the lines above both.
    above: Sequence[Line] | None = None


def panels(every: list[Line], above: Sequence[Line] | None = None, room: int = _MOST_PANELS) -> list[Panel]:
    for x in _gutters(every) if room > 1 else ():
        for first, last in _bands(every, x):
            sides = [_sides(each, x) for each in every[first:last]]
            left, right = (lines(words_of(phrase for pair in sides for phrase in pair[side])) for side in (0, 1))
            if _stand_apart(left, right):
                *before, opening = panels(every[:first], above, room // 2)
                lefts = panels(left, every[:first], room // 2)
                return [
                    *before,
                    Panel(opening.lines + lefts[0].lines, opening.above),
                    *lefts[1:],
                    *panels(right, every[:first] or above or (), room // 2),
                    *panels(every[last:], None, room - 1),
                ]
    return [Panel(every, above)]


def _gutters(every: Sequence[Line]) -> list[float]:
    """Left edges that several worded phrases share, well inside the page."""
    if not every:
        return []
    margin = min(each.phrases[0].left for each in every)
    starts = Counter(
        round(phrase.left)
        for each in every
        for phrase in each.phrases
        if not phrase.is_value and phrase.left > margin + 90 and _WORDED.search(phrase.text)
    )
    shared = Counter({x: count + starts[x + 1] for x, count in starts.items() if x - 1 not in starts})
    return sorted(x - _SLACK for x, count in shared.most_common(_GUTTERS_TRIED) if count > 1)


def _bands(every: Sequence[Line], x: float) -> Iterator[tuple[int, int]]:
    """Runs of lines that leave the gutter free. Rows whose label and figures it would part are one table's."""
    sides = [_sides(each, x) for each in every]
    parted = [bool(left and right and line(right).values == right and not _is_sentence(left)) for left, right in sides]
    rows = [now and (any(parted[at - 1 : at]) or any(parted[at + 1 : at + 2])) for at, now in enumerate(parted)]
    free = [not row and not (left and left[-1].right > x) for row, (left, _) in zip(rows, sides, strict=True)]
    for is_free, run in groupby(range(len(every)), free.__getitem__):
        numbers = list(run)
        filled = [at for at in numbers if sides[at][1]]
        opened = [at for at in filled if sides[at][1][0].left < x + 3 * _SLACK]
        if is_free and len(opened) > 1:
            after_table, before_table = any(rows[numbers[0] - 1 : numbers[0]]), any(rows[numbers[-1] + 1 :][:1])
            yield (opened if after_table else filled)[0], (opened if before_table else numbers)[-1] + 1


def _sides(whole: Line, x: float) -> tuple[list[Phrase], list[Phrase]]:
    count = sum(phrase.left < x for phrase in whole.phrases)
    return whole.phrases[:count], whole.phrases[count:]


def _stand_apart(left: Sequence[Line], right: Sequence[Line]) -> bool:
    """Whether each side makes sense alone, as the columns of one table would not."""
    if _is_prose(left):
        return _is_prose(right) or (len(_labels(right)) > 1 and not _remarks_on(left, right))
    if len(_labels(left)) < 2:
        return False
    if _is_prose(right):
        return not _remarks_on(right, left)
    names = _labels(right)
    if len(names) < 2 or 2 * sum(map(is_period, names)) > len(names) > 2 * sum(map(is_period, _labels(left))):
        return False
    return len(set(names)) > 0.8 * len(names)


def _remarks_on(prose: Sequence[Line], table: Sequence[Line]) -> bool:
    """Whether the prose starts anew on each row of the table, and so belongs to those rows."""
    starts = [each.phrases[0].top for each in prose if each.phrases[0].text[0].isupper()]
    rows = [each.phrases[0].top for each in table if each.values]
    return sum(any(abs(row - start) < 1 for start in starts) for row in rows) >= 0.7 * len(rows)


def _labels(side: Sequence[Line]) -> list[str]:
    return [each.label[0].text for each in side if each.values and len(each.label) == 1]


def _is_prose(side: Sequence[Line]) -> bool:
    """Whether sentences run on from line to line, or several fill a line each."""
    texts = [each.phrases[0].text if all(" " in phrase.text for phrase in each.phrases[1:]) else "" for each in side]
    flowing = sum(
        one.count(" ") > 2 and one[-1] not in ".:" and (after[:1].islower() or bool(_SENTENCE_END.search(after)))
        for one, after in pairwise(texts)
    )
    whole = sum(text.count(" ") > 3 and text.endswith(".") for text in texts)
    return flowing + whole // 2 >= max(1, len(side) / 5) and any(map(_SENTENCE_END.search, texts))


def _is_sentence(phrases: Sequence[Phrase]) -> bool:
    return len(phrases) == 1 and bool(_SENTENCE_END.search(phrases[0].text) or phrases[0].text[0].islower())
