"""The hints that a model writes, in all the ways that it writes them: pointers to excerpts, and formulas."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gateway.domain.source import Excerpt

_DASH = "[-–—]"
_NOUN = r"(?:sources?|excerpts?|references?|refs?|citations?|cite|documents?|docs?)"
_LEAD = rf"(?:(?:see(?: also)?|cf\.|per|from|according to) )?(?:{_NOUN}[.:：]? ?)?"
_LABEL = rf"[\^#]?S ?\d{{1,4}}(?: ?(?:{_DASH}|\.\.|to|through) ?S?\d{{1,4}})?"
_NUMBERED = r"(?:source|excerpt)s?:? ?#?\d{1,3}"
_AND = r"(?: ?[,;，、；/&+] ?(?:and )?| and | )"
_PLACE = r"(?:pp?\.?|pages?|rows?|lines?|col(?:umn)?s?\.?|tables?|sections?|notes?|items?|para(?:graph)?s?\.?|§)"
_WHERE = rf"(?:[,;:]? ?{_PLACE} ?\d[\w.]{{0,8}}(?:{_DASH}\d{{1,5}})?)"
_SUM = r"(?P<formula>(?:[^\[\]【】{}\n]|\[[^\[\]\n]*\]|\{[^{}\n]*\})+)"
_TARGET = r"(?:\((?:https?:|citation:|[#/]|[^\s()]*\.[a-z])(?:[^()\n]|\([^()\n]*\))*\)|\((?:url|link|source)?\))"
_OPEN, _SHUT = r"(?:\\?\[|[【［〔〖⟦{])", r"(?:\\?\]|[】］〕〗⟧}])"
# Square brackets may say more after the label. Round ones that do are prose.
_REMARK = r"(?:(?:[,;:†#]| [-–—(]|\.\d)[^\[\]【】{}=\n]{0,120})?"
_PARTS = {
    "labels": rf"{_LEAD}(?:{_LABEL}|{_NUMBERED})(?:{_WHERE}|(?:{_AND}| ?\| ?)(?:{_LEAD}{_LABEL}|\d{{1,3}}))*",
    "inside": rf" ?(?:(?&labels){_REMARK}(?: ?= ?{_SUM})?|(?<!\\\[ ?)[=＝]{_SUM}|\*\*(?&labels)\*\*|\((?&labels)\)) ?",
    "bracket": rf"\[\[(?&inside)\]\]{_TARGET}?|\{{\{{(?&inside)\}}\}}|{_OPEN}(?&inside)(?:{_SHUT}{_TARGET}?|\Z)"
    r"|\[(?&labels)\)|[<⟨〈《«](?&labels)/?[>⟩〉》»]",
    "run": rf"(?&bracket)(?:(?:{_AND}|{_DASH})?(?&bracket)){{0,12}}",
    "wrapped": rf"[(（\[] ?{_LEAD}(?&run){_WHERE}* ?[)）\]]|<(?:sup|cite)>(?:(?&run)|(?&labels))</(?:sup|cite)>"
    r"|(?&run)",
}
# The patterns below call on these by name, so they need this beside them.
GRAMMAR = "(?(DEFINE)" + "".join(f"(?P<{name}>{part})" for name, part in _PARTS.items()) + ")"

HINTS = r"(?:\*\*(?&wrapped)\*\*|\*(?&wrapped)\*|_(?&wrapped)_|\^(?&wrapped)\^?|(?&wrapped))"
# "Sources: S1, S2" on a line of its own, or after the last sentence of one.
SOURCE_LINE = (
    r"(?<=\n[ \t]{0,8}|[.!?。] )(?:#{1,4} |[-*] )?[*_]{0,2}(?:source|reference|citation)(?:s|\(s\))?(?: used)?"
    rf"[*_]{{0,2}}[:：\n][*_]{{0,2}}(?:[\s,;&]{{0,4}}(?:[-*] |and )?(?:(?&bracket)|{_LABEL}{_WHERE}?))+"
    r"\.?[*_]{0,2}(?P<rest>[ \t\r]{0,4}(?:\n|\Z))"
)
# Without its pointer, "According to [S1], " would not read.
LEAD = r"(?<=\n|[-*.!?] )(?:According to|As (?:shown|stated) in) (?:source )?(?:(?&run)|(?&labels)),(?P<rest> \S)"
FOOTNOTE = r"(?<=\n)(?:\[\^S\d{1,4}\]:[^\n]*|\[S\d{1,4}\]: ?\S+)(?P<rest>\r?\n|\Z)"
# These two may be ordinary prose, as in "the first half (S1)" and "see note [1]".
ROUND = (
    r"(?:\*\((?&labels)\)\*|[(（] ?(?&labels)(?:: [^()\n]{1,60})? ?[)）]"
    r"|(?<=[(\[][^()\[\]\n]{1,60})[,;] ?(?&labels)(?P<rest>[)\]]))"
)
_NAMES_A_NUMBER = (
    r"\b(?:(?:foot)?notes?|items?|refs?|references?|tables?|figures?|exhibits?|equations?|steps?|options?|index"
    r"|range|interval|array|list|vector|set|is|are|was|were|be|of|in|to|at|as|and|or|by|see|from)"
)
BARE = (
    rf"(?<=[\w%)*\"”][.!?]? |[%.!?。])(?<!{_NAMES_A_NUMBER} )(?:\[\^?[1-9]\d?(?:, ?[1-9]\d?)*\])+"
    r"(?P<rest>[.。]|[ \r]{0,2}(?:\n|\Z))"
)

_NUMBERS = re.compile(
    rf"{_PLACE} ?\d[\d.–-]*|(?:(?<![a-z])S ?|(?:source|excerpt)s?:? ?#?|[\[,^] ?)(\d{{1,4}})(?!\d)"
    rf"(?:\]? ?(?:{_DASH}|\.\.|to|through) ?\[?S?(\d{{1,4}}))?",
    re.IGNORECASE,
)
_TRAILING_LABELS = re.compile(r"[,;] ?S\d{1,4}\b.*|\[S\d{1,4}\]|\(S\d{1,4}\)")
_LOOKALIKE = re.compile(r"S\d{1,4}\b|\[\d\d?\]")
_WIDEST_RANGE = 50


@dataclass(frozen=True, slots=True)
class Hint:
    # Where it stood in the text that the reader gets.
    at: int
    excerpts: tuple[Excerpt, ...]
    formulas: tuple[str, ...]


class Shown:
    """The excerpts that the model has been shown, in pointer order."""

    def __init__(self, excerpts: Sequence[Excerpt] = ()) -> None:
        self._excerpts = tuple(excerpts)
        self._lookalikes: set[str] | None = None

    def hint(self, at: int, written: str, formulas: Sequence[str]) -> Hint:
        """What `written` points to and declares. A pointer to nothing is left out."""
        sums = [_TRAILING_LABELS.sub("", formula) for formula in formulas]
        for formula, arithmetic in zip(formulas, sums, strict=True):
            written = written.replace(
                formula, " ".join(_TRAILING_LABELS.findall(formula)) if formula != arithmetic else ""
            )
        excerpts = tuple(self._excerpts[number - 1] for number in _numbers(written) if self._has(number))
        return Hint(at, excerpts, tuple(arithmetic.strip() for arithmetic in sums))

    def is_pointer(self, written: str, *, bare: bool) -> bool:
        """Whether "(S1)" or, if `bare`, "[1]" is a pointer: not where the sources use it themselves."""
        if not self._excerpts or (bare and not all(map(self._has, _numbers(written)))):
            return False
        if self._lookalikes is None:
            self._lookalikes = {found for excerpt in self._excerpts for found in _LOOKALIKE.findall(excerpt.text)}
        return self._lookalikes.isdisjoint(_LOOKALIKE.findall(written))

    def _has(self, number: int) -> bool:
        return 1 <= number <= len(self._excerpts)


def _numbers(written: str) -> list[int]:
    return [
        number
        for first, last in _NUMBERS.findall(written)
        if first
        for number in range(int(first), min(max(int(last or 0), int(first)), int(first) + _WIDEST_RANGE) + 1)
    ]
