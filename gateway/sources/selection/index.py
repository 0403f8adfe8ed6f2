"""Full-text search over a document's passages and pages. Importing this module imports tantivy."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise

import tantivy

from gateway.domain.content import Content
from gateway.language.spelling import stem
from gateway.sources.selection.passages import leaves, passages

Phrase = tuple[str, ...]

# A number, a character of a script without spaces, or a word. FY2024 is two terms.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(
    rf"[A-Za-z]++(?:&[A-Za-z]++)?(?![\xc0-\u036f])|\d+(?:[.,]\d+)*|[{_UNSPACED}]"
    rf"|(?:[^\W\d_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963])+"
)
# Words that put a question or say how to answer it, and tell nothing of its subject.
_ASKING = frozenset(
    map(
        stem,
        """a about an and answer any are as at be been between by calculate can compute could decimal define did do
        does explain for from fy give had has have how i if in is it its many me much my not of on or our please
        question round s should show so tell than that the their then there these they this to us was we were what
        when where which who why will with would you your
        main major primary key important biggest largest more most over mention according""".split(),
    )
)
_MOST_PHRASES = 200
_MOST_HITS = 2000
_WRITER_BYTES = 15_000_000


def stems(text: str) -> Phrase:
    return tuple(map(stem, _WORD.findall(text)))


def keywords(query: str) -> dict[Phrase, float]:
    """The words that give a query's subject, and adjacent pairs of them, each with its weight."""
    query = re.sub(r"(?i)\bFY ?'?(\d\d)\b", r"20\1", query)
    words = stems(re.sub(r"(?i)\b(Q[1-4])(?=\d)|\b(?:10|8)-?[KQ]\b", r"\1 ", query))
    weights: dict[Phrase, float] = {(word,): 1 for word in words if word not in _ASKING}
    weights |= {pair: 0.5 for pair in pairwise(words) if _ASKING.isdisjoint(pair)}
    return dict(list(weights.items())[:_MOST_PHRASES])


def use_stems(index: tantivy.Index) -> None:
    """For the field "text", which is given `stems` with spaces between them."""
    index.register_tokenizer("stems", tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace()).build())


def any_phrase(schema: tantivy.Schema, phrases: Mapping[Phrase, float]) -> tantivy.Query:
    def one(phrase: Phrase) -> tantivy.Query:
        if len(phrase) == 1:
            return tantivy.Query.term_query(schema, "text", phrase[0])
        return tantivy.Query.phrase_query(schema, "text", list(phrase))

    boosted = (tantivy.Query.boost_query(one(phrase), weight) for phrase, weight in phrases.items() if phrase)
    return tantivy.Query.boolean_query([(tantivy.Occur.Should, each) for each in boosted])


class Index:
    """BM25 over a list of texts."""

    def __init__(self, texts: Iterable[str]) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("text", tokenizer_name="stems")
        builder.add_unsigned_field("number", fast=True)
        self._schema = builder.build()
        index = tantivy.Index(self._schema)
        index.config_reader("manual")
        use_stems(index)
        writer = index.writer(_WRITER_BYTES, 1)
        self._characters = 0
        for number, text in enumerate(texts):
            self._characters += len(text)
            document = tantivy.Document()
            document.add_text("text", " ".join(stems(text)))
            document.add_unsigned("number", number)
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self._searcher = index.searcher()

    def estimated_size(self) -> int:
        """In bytes. The index lies outside Python's memory, and takes about as much as its texts."""
        return self._characters

    def scores(self, phrases: Mapping[Phrase, float]) -> dict[int, float]:
        """The score of each text that has any of the phrases, by its place in the list."""
        hits = self._searcher.search(any_phrase(self._schema, phrases), _MOST_HITS, count=False).hits
        numbers = self._searcher.fast_field_values("number", [address for _, address in hits])
        return {int(number or 0): score for number, (score, _) in zip(numbers, hits, strict=True)}


def passage_index(content: Content) -> Index:
    return Index(passage.text(content) for passage in content.derive(passages))


def page_index(content: Content) -> Index:
    return Index(leaf.text(content) for leaf in content.derive(leaves))
