"""A text to check, and where each part of it stands in the file that it came from."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace

from gateway.domain.claim import Claim


@dataclass(frozen=True, slots=True)
class Draft:
    # Markdown, whatever the file was.
    text: str
    # Where each part starts in `text`, with its place in words, such as "slide 3". In order; none for a pasted text.
    places: tuple[tuple[int, str], ...] = ()
    # What the writer should know about the reading, such as charts that were passed over.
    notes: tuple[str, ...] = ()
    # The file's name and, if it is a Word document, its bytes, into which comments can be written.
    name: str | None = None
    word_file: bytes | None = field(default=None, repr=False)

    def placed(self, claim: Claim) -> Claim:
        """The claim, saying where it is. A sentence may run over a line or a page."""
        if not self.places:
            return claim
        ends = (bisect_right(self.places, at, key=lambda place: place[0]) for at in (claim.start, claim.end - 1))
        return replace(claim, where=" to ".join(dict.fromkeys(self.places[max(at - 1, 0)][1] for at in ends)))
