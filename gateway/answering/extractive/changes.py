"""Quoting a comparison of two documents."""

from collections.abc import Iterator, Sequence

from gateway.answering.messages import disarm
from gateway.domain.source import Excerpt, pointer
from gateway.language.sentences import STOPS, sentences
from gateway.rendering import markdown_text, source_title

_PASSAGES = 5


def change_lines(shown: Sequence[tuple[int, Excerpt]]) -> Iterator[str]:
    """The opening sentences of the first passages that were added, and of the first that were removed."""
    for change, heading in (("added", "Added in"), ("removed", "Removed since")):
        found = [(at, each, said) for at, each in shown if each.change == change and (said := _opening(each.text))]
        if found:
            yield f"\n\n{heading} {markdown_text(source_title(found[0][1].source.origin))}:\n"
        yield from (f"\n- {markdown_text(disarm(said))} [{pointer(at)}]" for at, _, said in found[:_PASSAGES])


def _opening(text: str) -> str:
    said = (" ".join(text[start:end].split()) for start, end in sentences(text))
    return next((each for each in said if each[0].isupper() and each[-1] in STOPS), "")
