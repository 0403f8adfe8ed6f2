"""Which financial statements a question needs, and other words for what it asks about."""

from gateway.domain.content import Content
from gateway.facts.statements import FILINGS, STATEMENTS, Statement, find_statements, statement_pages
from gateway.language.spelling import listed
from gateway.language.vocabulary import vocabulary
from gateway.sources.selection.index import Phrase, keywords, stems
from gateway.sources.selection.passages import leaves, passages

_MOST_SYNONYMS = 200
_SYNONYM_WEIGHT = 0.5


def statements_for(query: str) -> list[Statement]:
    words, known = _spaced(query), vocabulary()
    named = [statement for statement in STATEMENTS if any(_spaced(title) in words for title in statement.titles)]
    holders = [known.measures[measure].statement for measure in _measures(query)]
    return list(dict.fromkeys(named + [each for name in holders for each in STATEMENTS if each.name == name]))


def synonyms(query: str) -> list[Phrase]:
    """Other words for the measures and subjects of a query."""
    words, known = _spaced(query), vocabulary()
    names = [name for subject in FILINGS["subjects"] if _has(words, subject) for name in listed(subject)]
    names += [name for measure in _measures(query) for name in (measure[1:], *known.measures[measure].names)]
    return list(dict.fromkeys(filter(None, map(stems, names))))[:_MOST_SYNONYMS]


def search_phrases(query: str) -> dict[Phrase, float]:
    """Its own words and, at a lower weight, their synonyms."""
    return dict.fromkeys(synonyms(query), _SYNONYM_WEIGHT) | keywords(query)


def statement_leaves(content: Content) -> dict[Statement, list[int]]:
    """The leaves that each statement takes up."""
    every = content.derive(leaves)
    if not content.pages:
        return find_statements([leaf.text(content) for leaf in every])
    pages = [content.derive(passages)[leaf.numbers[0]].page - 1 for leaf in every]
    runs = content.derive(statement_pages).items()
    return {statement: [at for at, page in enumerate(pages) if page in run] for statement, run in runs}


def _measures(query: str) -> list[str]:
    """The measures that a query names, those behind its topics, and the inputs of any that no statement prints."""
    words, known = _spaced(query), vocabulary()
    named = [term for term in known.terms(query) if term in known.measures]
    behind = [each for topic, each in FILINGS["topics"].items() if _has(words, topic)]
    found = named + [term for each in behind for term in known.terms(each) if term in known.measures]
    found += [term for each in named if not known.measures[each].statement for term in sorted(known.inputs(each))]
    return list(dict.fromkeys(found))


def _has(words: str, names: str) -> bool:
    return any(_spaced(name) in words for name in listed(names))


def _spaced(text: str) -> str:
    return f" {' '.join(stems(text))} "
