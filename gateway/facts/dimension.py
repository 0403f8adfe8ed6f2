"""One way in which a table's rows, or its columns, differ: by a label or by a period. Either is called a line."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import Enum, auto
from typing import Generic, TypeVar

from gateway.language.periods import Period
from gateway.language.spelling import stem
from gateway.language.vocabulary import vocabulary
from gateway.language.wording import NOTHING, Wording

Key = TypeVar("Key", bound=Hashable)
# With more members than this, they are indexed by their words' stems, and each is read only once it is asked for.
_MANY = 2000
_FEW_PERIODS = 30
_WORD = re.compile(r"[^\W_]+")


class Kind(Enum):
    LABEL = auto()
    # Companies, by ticker or by name.
    ENTITY = auto()
    # Remarks and ids, which pick a row only if they are given in full.
    NOTE = auto()


class _Members(Generic[Key]):
    def __init__(self, lines: Iterable[int], keys: Iterable[Key]) -> None:
        grouped: dict[Key, list[int]] = {}
        for line, key in zip(lines, keys, strict=True):
            grouped.setdefault(key, []).append(line)
        self.keys = list(grouped)
        # The lines of each member, and the member of each line.
        self.lines = list(grouped.values())
        self.of = [0] * (max((each[-1] for each in self.lines), default=0) + 1)
        for member, its_lines in enumerate(self.lines):
            for line in its_lines:
                self.of[line] = member


class Dimension(_Members[tuple[str, ...]]):
    """Each member is a label's text, followed by those of the rows that it stands under."""

    def __init__(
        self,
        lines: Iterable[int],
        keys: Iterable[tuple[str, ...]],
        read: Callable[[tuple[str, ...]], Wording],
        heading: Wording = NOTHING,
        kind: Kind = Kind.LABEL,
    ) -> None:
        super().__init__(lines, keys)
        self.heading, self.kind, self._read = heading, kind, read
        self._labels: dict[int, Wording] = {}
        # The members that have each term, and those that name nothing, as "Total" and "2024" do.
        self.index: dict[str, list[int]] = {}
        self.bare: list[int] = []
        for member, key in enumerate(self.keys):
            if len(self.keys) > _MANY:
                terms: Iterable[str] = {word if word.isdigit() else stem(word) for word in _WORD.findall(key[0][:80])}
            else:
                label = self.label(member)
                terms = label.keywords.union(*(label.stems.get(term, ()) for term in label.keywords))
                self.bare += [] if terms else [member]
                terms |= {label.acronym} - {""}
            for term in terms:
                self.index.setdefault(term, []).append(member)
        self.has_measures = not self.index.keys().isdisjoint(vocabulary().measures)

    def label(self, member: int) -> Wording:
        if member not in self._labels:
            self._labels[member] = self._read(self.keys[member])
        return self._labels[member]

    def section(self, member: int) -> Wording:
        """The heading that it stands under."""
        return self._read(("".join(self.keys[member][1:2]),))

    def label_of(self, line: int) -> Wording:
        return self.label(self.of[line])


class Timeline(_Members[Period]):
    """`is_term` is for dates of expiry or maturity, which tell contracts apart and date no value."""

    def __init__(self, lines: Iterable[int], periods: Sequence[Period], *, is_term: bool = False) -> None:
        super().__init__(lines, periods)
        self.is_term = is_term
        self.is_dated = any(each.is_dated for each in self.keys)
        self.count = sum(map(len, self.lines))
        self.in_order = sorted(
            (at for at, each in enumerate(self.keys) if each.is_dated), key=lambda at: self.keys[at].end
        )
        self._by_date: dict[tuple[int, ...], list[int]] = {}
        is_daily = len(self.keys) > _FEW_PERIODS and all(
            each.day and not (each.year or each.reported) for each in self.keys
        )
        for member, period in enumerate(self.keys if is_daily else ()):
            for key in ((period.date_year,), (0, period.month), (0, period.month, period.day)):
                self._by_date.setdefault(key, []).append(member)

    def near(self, asked: Period) -> Sequence[int]:
        """The members that may be of a period: of a long daily series, only those of its day, month or year."""
        if not self._by_date or not (asked.month or asked.year):
            return range(len(self.keys))
        return self._by_date.get(
            (0, asked.month, asked.day)[: 2 + bool(asked.day)] if asked.month else (asked.year,), ()
        )

    def period_of(self, line: int) -> Period:
        return self.keys[self.of[line]]
