"""What stands above a statement in the answer: headings, lead-ins, parent items and a table's labels."""

from dataclasses import dataclass
from typing import Literal

from gateway.attribution.statement import Formula, Statement
from gateway.domain.source import Excerpt
from gateway.language.sentences import STOPS

# The level of a line in bold that serves as a heading.
BOLD_LEVEL = 7
_OUTSIDE_LISTS = -1
_MOST_LEAD_INS = 6
_WIDEST_ROW = 100


@dataclass(slots=True)
class _LeadIn:
    # The indentation of its list item.
    depth: int
    text: str
    # Whether anything has been said under it.
    used: bool = False


class Outline:
    def __init__(self) -> None:
        self.header: tuple[str, ...] = ()
        # Whether tabs part the table's cells, as in one pasted from a spreadsheet.
        self.is_tabbed = False
        self._row: list[str] = []
        self._headings: dict[int, str] = {}
        self._lead_ins: list[_LeadIn] = []
        self._previous = ""
        # The last line, if it has no full stop: it introduces a list that follows it.
        self._label = ""
        self._opens_block = True
        self._after_blank = False
        # The current list item: its indentation and its first sentence.
        self._depth = _OUTSIDE_LISTS
        self._item = ""

    @property
    def in_list(self) -> bool:
        return self._depth != _OUTSIDE_LISTS

    def blank_line(self) -> None:
        self.header = ()
        self._after_blank = self._opens_block = True

    def heading(self, level: int, text: str) -> None:
        self._headings = {above: words for above, words in self._headings.items() if above < level} | {level: text}
        self._lead_ins = [lead for lead in self._lead_ins if level == BOLD_LEVEL and not lead.used]
        self._depth = _OUTSIDE_LISTS
        self.blank_line()

    def underline(self, level: int) -> None:
        """A rule: directly under a line, it makes a heading of it."""
        if not self._after_blank and not self.in_list and not self.header:
            self.heading(level, self._previous)
        self.blank_line()

    def item(self, indent: int) -> None:
        if not self.in_list:
            self._introduce(self._label)
        elif indent > self._depth:
            self._introduce(self._item)
        self._lead_ins = [lead for lead in self._lead_ins if lead.depth < indent]
        self.header, self._depth, self._item = (), indent, ""
        self._after_blank, self._opens_block = False, True

    def line(self, indent: int) -> None:
        """A line of a paragraph or of a table."""
        self._row = []
        if self._after_blank and (not self.in_list or indent <= self._depth):
            waiting = self._lead_ins if self._lead_ins and not self._lead_ins[-1].used else []
            self._lead_ins = [_LeadIn(_OUTSIDE_LISTS, lead.text) for lead in waiting]
            self._depth = _OUTSIDE_LISTS
        elif self.in_list and not self.header:
            self._introduce(self._item)
        self._after_blank = False

    def empty_cell(self) -> None:
        self._row = [*self._row, ""][:_WIDEST_ROW]

    def statement(
        self,
        kind: Literal["sentence", "heading", "cell"],
        start: int,
        text: str,
        plain: str,
        pointed: tuple[Excerpt, ...],
        formulas: tuple[Formula, ...],
    ) -> Statement:
        introduces = kind == "sentence" and plain.endswith((":", "："))
        while introduces and self._lead_ins and self._lead_ins[-1].used and self._lead_ins[-1].depth == self._depth:
            self._lead_ins.pop()
        statement = Statement(
            kind,
            start,
            start + len(text),
            text,
            plain,
            headings=tuple(self._headings.values()),
            lead_ins=tuple(lead.text for lead in self._lead_ins),
            previous=self._previous,
            opens_block=self._opens_block,
            in_list=self.in_list,
            header=self.header if kind == "cell" else (),
            row=tuple(self._row) if kind == "cell" else (),
            in_markdown_row=kind == "cell" and not self.is_tabbed,
            pointed=pointed,
            formulas=formulas,
        )
        if introduces:
            self._introduce(plain)
        elif kind != "heading":
            for lead in self._lead_ins:
                lead.used = True
        if kind == "cell":
            self._row = [*self._row, plain][:_WIDEST_ROW]
        elif kind == "sentence":
            self._previous, self._item = plain, self._item or plain
        self._label = plain if kind == "sentence" and not plain.endswith(tuple(STOPS)) else ""
        self._opens_block = False
        return statement

    def _introduce(self, text: str) -> None:
        if text and all(lead.text != text for lead in self._lead_ins):
            self._lead_ins = [*self._lead_ins, _LeadIn(self._depth, text)][-_MOST_LEAD_INS:]
