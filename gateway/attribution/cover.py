"""The fewest passages of a source that hold a claim's words."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from gateway.attribution.changes import Kind, Word
from gateway.attribution.passages import Passage, Passages
from gateway.domain.source import Excerpt, Source

# Other words get paraphrased. Names and numbers do not, so they weigh more.
_EMPHASIS = {Kind.WORD: 1.0, Kind.NAME: 3.0, Kind.MONTH: 3.0, Kind.YEAR: 4.5, Kind.NUMBER: 4.5}
_CANDIDATES = 30
_MOST_PASSAGES = 3
# In sentences: about two pages of a filing.
_FAR = 80
# A further passage must add this share of the claim, and this much weight.
_LEAST_SHARE, _LEAST_WEIGHT = 0.1, 0.5
# What counts for a passage beside what it adds: standing by one already chosen, being pointed to, each word of the
# claim's context in it, and being short.
_NEIGHBOUR, _POINTED, _CONTEXT, _LENGTH = 2.0, 0.5, 0.2, -0.02


@dataclass(frozen=True, slots=True)
class Cover:
    source: Source
    passages: tuple[Passage, ...]
    # The weight of each of the claim's terms, and those of them that the passages hold.
    weights: dict[str, float]
    found: frozenset[str]
    # The names that the source is about, which it does not repeat in every sentence.
    subjects: frozenset[str]

    def share(self, granted: Set[str] = frozenset()) -> float:
        """How much of the claim the passages hold, if the `granted` terms need none."""
        held = sum(weight for term, weight in self.weights.items() if term in self.found or term in granted)
        return held / sum(self.weights.values())


def cover(
    source: Source, words: Sequence[Word], context: Set[str], pointed: Sequence[Excerpt], given: Sequence[int] = ()
) -> Cover:
    """Chooses passages one at a time, each for what it adds, after those `given`."""
    index = source.content.derive(Passages)
    weights = {word.term: (index.weight(word.term) + 0.3) * _EMPHASIS[word.kind] for word in words}
    spans = [excerpt.span for excerpt in pointed if excerpt.source is source and excerpt.span]

    def weigh(terms: Set[str]) -> float:
        return sum(weights[term] for term in sorted(terms))

    def merit(passage: Passage) -> float:
        is_pointed = passage.table is None and any(span.start <= passage.start < span.end for span in spans)
        return _POINTED * is_pointed + _CONTEXT * len(passage.terms & context) + _LENGTH * len(passage.terms)

    held = {at: index.all[at].terms.intersection(weights) for at in (*index.search(weights, _CANDIDATES), *given)}
    merits = {at: merit(index.all[at]) + weigh(terms) / 5 for at, terms in held.items()}
    chosen = list(dict.fromkeys(given))
    found = frozenset().union(*(held[at] for at in chosen))
    least = _LEAST_SHARE * sum(weights.values()) + _LEAST_WEIGHT
    subjects = {word.term for word in words if word.kind is Kind.NAME and index.is_subject(word.term)}

    def belongs(at: int) -> bool:
        """A long document has every word somewhere, so a passage far from the others must say much by itself."""
        news = held[at] - found - subjects
        is_near = index.all[at].table is not None or any(abs(at - other) <= _FAR for other in chosen)
        return is_near or (len(news) >= 3 and weigh(news) >= 2 * least)

    while len(chosen) < _MOST_PASSAGES and not (chosen and weights.keys() <= found | subjects):
        scores = {
            at: weigh(terms - found) + merits[at] + _NEIGHBOUR * any(abs(at - other) <= 2 for other in chosen)
            for at, terms in held.items()
            if terms - found and (not chosen or belongs(at))
        }
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or (
            chosen
            and index.all[best].table is None
            and weigh(held[best] - found) + weigh(held[best] & found) / 4 < least
        ):
            break
        chosen.append(best)
        found |= held[best]
    return Cover(source, tuple(index.all[at] for at in chosen), weights, found, frozenset(subjects))
