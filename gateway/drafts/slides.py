"""A deck as a draft: each slide under its title, with its tables, the data of its charts, and its notes."""

from typing import Any

from gateway.domain.draft import Draft
from gateway.drafts.manuscript import UNREAD_PICTURES, Manuscript
from gateway.sources.formats.slides import open_slides, walk_slide

UNTITLED = "Untitled slide"
# Pictures more than two inches wide and one tall, which are no logos, and frames that hold neither table nor chart.
_UNREAD = (
    ".//p:pic[p:spPr/a:xfrm/a:ext[@cx > 1828800 and @cy > 914400]] | .//p:graphicFrame[not(.//a:tbl | .//c:chart)]"
)


class _Deck(Manuscript):
    def paragraph(self, text: str, level: int = 0, *, where: str = "", elements: tuple[Any, ...] = ()) -> None:
        if level == 2:
            self.turn_to(f"{self._sheet}, notes")
        # Without a heading, a slide would be read under the last one's.
        super().paragraph(text if text.strip() or level != 1 else UNTITLED, level, where=where, elements=elements)


def read_slides(data: bytes) -> Draft:
    deck, slides = _Deck(), open_slides(data).slides
    for number, slide in enumerate(slides, 1):
        deck.turn_to(f"slide {number}" + " (hidden)" * (slide.element.get("show") in ("0", "false")))
        walk_slide(slide, deck)
    if any(slide.element.xpath(_UNREAD) for slide in slides):
        deck.notes.append(UNREAD_PICTURES)
    draft = deck.draft()
    return draft if draft.text.replace(f"# {UNTITLED}", "").strip() else Draft("")
