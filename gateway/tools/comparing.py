"""The tool that sets a section of one document against the same section of another."""

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

from gateway.domain.calls import ToolSpec
from gateway.domain.errors import ToolError
from gateway.domain.events import Step
from gateway.domain.locator import Span
from gateway.domain.source import Arguments, Change, Excerpt, Source
from gateway.facts.furniture import body_text
from gateway.facts.outline import Section
from gateway.facts.revisions import Line, Stretch, all_letters
from gateway.facts.sections import section_called
from gateway.sources.selection.contents import entry
from gateway.threads import compute
from gateway.tools.documents import PART, one_named, part_of, section_of, title
from gateway.tools.tool import Result, Tool

COMPARING = ToolSpec(
    "compare_documents",
    "List the passages that were added, removed and reworded in a section between two documents. "
    "Use it before you call anything new or gone.",
    {
        "type": "object",
        "properties": {
            "earlier": {"type": "string", "description": "A document's name."},
            "later": {"type": "string"},
            "section": {"type": "string", "maxLength": 200},
            "part": PART,
        },
        "required": ["earlier", "later"],
        "additionalProperties": False,
    },
)
# Neighbouring sentences are one passage, up to this many characters.
_PASSAGE = 1500


def comparing_tool(sources: Sequence[Source], budget_tokens: int) -> Tool:
    async def run(arguments: Arguments) -> Result:
        earlier, later = (one_named(sources, arguments[which]) for which in ("earlier", "later"))
        if earlier is later:
            raise ToolError("Name two different documents.")
        name, part = arguments.get("section", "").strip(), int(arguments.get("part", 1))
        return await compute(compare, earlier, later, name, part, budget_tokens)

    return Tool(COMPARING, run)


class _Side:
    def __init__(self, source: Source, section: Section | None) -> None:
        content = source.content
        span = section.span if section else Span(0, len(content.text))
        self.source, self.stretch = source, Stretch(content, span)
        self.name = f"{title(source)}, {entry(content, section)}" if section else title(source)
        self.has_other_tables = any(not each.extent and span.start <= each.start <= span.end for each in content.tables)
        # Its lines that the other side has in other words, with their counterparts; elsewhere; and not at all.
        self.reworded: dict[Line, tuple[float, Line]] = {}
        self.moved: list[Line] = []
        self.own: list[Line] = []

    def set_against(self, other: "_Side") -> None:
        for line in self.stretch.lines:
            if other.stretch.has(line):
                continue
            if line.is_distinct and line.letters in other.source.content.derive(all_letters):
                self.moved.append(line)
            elif nearest := other.stretch.nearest(self.stretch.pairs(line)):
                self.reworded[line] = nearest
            else:
                self.own.append(line)

    def passages(self, lines: Sequence[Line], change: Change) -> Iterator[list[Excerpt]]:
        chosen, content = set(lines), self.source.content
        runs = groupby(self.stretch.lines, lambda line: (line in chosen, content.page_at(line.span.start)))
        for run in (list(run) for (is_chosen, _), run in runs if is_chosen):
            start = run[0].span.start
            for line, following in zip_longest(run, run[1:]):
                if not following or following.span.end - start > _PASSAGE:
                    yield [self.excerpt(Span(start, line.span.end), change)]
                    start = following.span.start if following else start

    def excerpt(self, span: Span, change: Change) -> Excerpt:
        lines = self.source.content.derive(body_text)[span.start : span.end].splitlines()
        return Excerpt(self.source, "\n".join(filter(None, map(str.strip, lines))), span, change=change)


def compare(earlier: Source, later: Source, name: str, part: int, budget_tokens: int) -> Result:
    section = section_of(later, name) if name else None
    # Notes are numbered afresh each year, so the counterpart goes by its title first.
    counterpart = section and (section_called(earlier.content, section.title) or section_of(earlier, name))
    old, new = _Side(earlier, counterpart), _Side(later, section)
    old.set_against(new)
    new.set_against(old)
    pairs = {(was, now): likeness for now, (likeness, was) in new.reworded.items()}
    paired = {was for was, _ in pairs}
    pairs |= {(was, now): likeness for was, (likeness, now) in old.reworded.items() if was not in paired}
    paired = {line for pair in pairs for line in pair}
    added = list(new.passages([line for line in new.own if line not in paired], "added"))
    removed = list(old.passages([line for line in old.own if line not in paired], "removed"))
    reworded = [
        [old.excerpt(was.span, "reworded from"), new.excerpt(now.span, "reworded to")]
        for was, now in sorted(pairs, key=pairs.__getitem__)
    ]
    changes = sorted([*added, *removed], key=lambda each: -len(each[0].text))
    found, parts = part_of([*changes, *reworded], part, budget_tokens)
    moved = len(old.moved) + len(new.moved)
    told = [
        f"From {old.name} to {new.name}: {len(added)} passages were added and {len(removed)} removed,",
        f"and {len(reworded)} sentences reworded. The largest changes come first.",
        f"{moved} more only moved to or from another section." if moved else "",
        "An added passage may be on a subject that the earlier document has in other words." if added else "",
        "Tables were not compared." if old.has_other_tables or new.has_other_tables else "",
        parts,
        "Name a section to get fewer." if parts and not section else "",
    ]
    step = Step(f"Compared {old.name} with {new.name}" + (f", part {part}" if parts else ""))
    return Result(" ".join(filter(None, told)), (step,), excerpts=found)
