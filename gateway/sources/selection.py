"""What the model is shown of its sources."""

from collections.abc import Sequence
from dataclasses import dataclass

from gateway.domain.locator import Span
from gateway.domain.source import Excerpt, Source
from gateway.sources import tabulation
from gateway.sources.tokens import overhead, tokens

__all__ = ["Selection", "select", "tokens"]


@dataclass(frozen=True, slots=True)
class Selection:
    excerpts: tuple[Excerpt, ...] = ()
    # Sentences for the user.
    omissions: tuple[str, ...] = ()
    partial: tuple[Source, ...] = ()


def select(query: str, sources: Sequence[Source], budget_tokens: int) -> Selection:
    excerpts, partial = [], []
    for source in sources:
        content, left = source.content, budget_tokens // len(sources)
        edges = [*(content.pages or range(0, len(content.text), 3000)), len(content.text)]
        pieces = [Excerpt(source, content.text[a:b], Span(a, b)) for a, b in zip(edges, edges[1:], strict=False)]
        pieces += [
            Excerpt(source, tabulation.whole(table), table=index)
            for index, table in enumerate(content.tables)
            if table.extent is None
        ]
        for piece in pieces:
            left -= tokens(piece.text) + overhead(source)
            if left < 0:
                partial.append(source)
                break
            excerpts.append(piece)
    omissions = tuple(f"The model saw only part of {source.origin.name}." for source in partial)
    return Selection(tuple(excerpts), omissions, tuple(partial))
