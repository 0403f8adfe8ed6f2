"""The verdict on each statement of an answer."""

import re
from collections.abc import Iterator, Sequence

from gateway.attribution import prose
from gateway.attribution.statement import Statement
from gateway.domain.claim import Claim, Evidence, Fault, Verdict
from gateway.domain.content import Content, cell_text
from gateway.domain.locator import CellAt
from gateway.domain.question import Turn
from gateway.domain.source import Source

NUMBER = re.compile(r"(?<![\w.-])(?!(?:19|20)\d\d\b)\d+(?:,\d{3})*(?:\.\d+)?")


def prepare(content: Content) -> None:
    prose.prepare(content)


class Judge:
    def __init__(self, question: str, sources: Sequence[Source], history: Sequence[Turn] = ()) -> None:
        self._sources = list(sources)

    def add(self, source: Source) -> None:
        self._sources.append(source)

    def judge(self, statement: Statement) -> Claim | None:
        if not self._sources:
            return None
        place = (statement.start, statement.end, statement.text)
        in_row = statement.kind == "cell"
        figures = NUMBER.findall(statement.plain)
        if not figures:
            if statement.kind == "heading" or not prose.asserts(statement):
                return None
            found = prose.support(statement, self._sources)
            return Claim(*place, found.verdict, tuple(found.evidence), faults=tuple(found.faults), in_row=in_row)
        traced = {figure: next(self._places(figure.replace(",", "")), None) for figure in figures}
        faults = tuple(Fault(figure) for figure, evidence in traced.items() if evidence is None)
        verdict = Verdict.UNSUPPORTED if faults else Verdict.SUPPORTED
        return Claim(*place, verdict, tuple(filter(None, traced.values())), faults=faults, in_row=in_row)

    def _places(self, digits: str) -> Iterator[Evidence]:
        for source in self._sources:
            content = source.content
            for index, table in enumerate(content.tables):
                for row, cells in enumerate(table.rows):
                    for column, cell in enumerate(cells):
                        if cell_text(cell).replace(",", "").strip("$%() ") == digits:
                            locator = content.locate_cell(index, row, column)
                            yield Evidence(source, locator, cell_text(cell), cell=CellAt(index, row, column))
            for match in NUMBER.finditer(content.text):
                if match[0].replace(",", "") == digits:
                    yield Evidence(source, content.locate_span(*match.span()), match[0])
