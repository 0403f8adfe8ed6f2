"""The companies of some documents, each under all its names, and where a question names them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gateway.language.vocabulary import vocabulary
from gateway.library.forms import GENERIC
from gateway.library.identity import LEGAL_FORMS, WORD, Identity

_LONGEST_NAME = 7


@dataclass(eq=False)
class Company:
    name: str
    # The words of its names that are ordinary words too.
    ordinary: set[str] = field(default_factory=set)


class Mention(NamedTuple):
    start: int
    end: int
    # Several, if the words may mean any of them.
    companies: tuple[Company, ...]


class Companies:
    """Names are compared by their letters and digits alone, so BESTBUY is Best Buy and Wal-Mart is Walmart."""

    def __init__(self, identities: Iterable[Identity]) -> None:
        self._whole: dict[str, Company] = {}
        self._tickers: dict[str, Company] = {}
        # What else may mean a company: the first words of its name, and what its files are named.
        self._short: defaultdict[str, dict[Company, None]] = defaultdict(dict)
        self._of: dict[tuple[str, str], Company] = {}
        names = {each._replace(form="", period=Identity().period) for each in identities}
        # A name with a legal form is a company of its own. Any other may be short for one of those.
        for each in sorted(names, key=lambda each: (not each.company, not _is_whole(each.company), each)):
            if name := each.company or each.filed_under:
                self._add(each, self._meant(name, each) or Company(name))

    def of(self, identity: Identity) -> Company | None:
        name = identity.company or identity.filed_under
        return self._of.get((identity.company, identity.filed_under)) or (self._meant(name, identity) if name else None)

    def named_in(self, text: str) -> Iterator[Mention]:
        """The longest name wins."""
        words = list(WORD.finditer(text))
        at = 0
        while at < len(words):
            for last in reversed(range(at, min(at + _LONGEST_NAME, len(words)))):
                start, end = words[at].start(), words[last].end()
                following = words[last + 1][0] if text[end : end + 1] == " " and last + 1 < len(words) else ""
                if found := self._called(text[start:end], following):
                    yield Mention(start, end, found)
                    at = last
                    break
            at += 1

    def _add(self, identity: Identity, company: Company) -> None:
        self._of[identity.company, identity.filed_under] = company
        company.ordinary.update(identity.ordinary)
        words = _words(identity.company or identity.filed_under)
        self._whole.setdefault("".join(words), company)
        if entity := _entity(identity.company or identity.filed_under):
            self._whole.setdefault(entity, company)
        if identity.ticker:
            self._tickers.setdefault(identity.ticker, company)
        for size in range(1, len(words)):
            if size > 1 or not _is_everyday(words[0], company):
                self._short["".join(words[:size])][company] = None
                self._short[_entity(" ".join(words[:size]))][company] = None
        self._short["".join(_words(identity.filed_under))][company] = None
        self._short.pop("", None)

    def _meant(self, name: str, identity: Identity) -> Company | None:
        key, entity = "".join(_words(name)), _entity(name)
        if same := self._whole.get(key) or self._whole.get(entity) or self._tickers.get(identity.ticker or name):
            return same
        longer = {} if _is_whole(name) else self._short.get(key) or self._short.get(entity, {})
        return next(iter(longer)) if len(longer) == 1 else None

    def _called(self, written: str, following: str) -> tuple[Company, ...]:
        key = "".join(WORD.findall(written)).lower()
        is_symbol = sum(map(str.isupper, written)) > 1 and written.isalpha() and _is_no_term(written)
        entity = _entity(written.upper() if is_symbol else written, as_written=True)
        whole = self._whole.get(key) or self._whole.get(entity) or (is_symbol and self._tickers.get(written.upper()))
        if whole:
            found: Sequence[Company] = [whole]
        elif following[:1].isupper() and following.isalpha() and _is_no_term(following) and not entity:
            # "Johnson Controls" is not short for Johnson & Johnson.
            return ()
        else:
            found = list(self._short.get(key) or self._short.get(entity, {}))
        return tuple(each for each in found if not (written.islower() and _is_everyday(key, each)))


def _is_everyday(word: str, company: Company) -> bool:
    return word in company.ordinary or not _is_no_term(word)


def _is_no_term(word: str) -> bool:
    """Whether the vocabulary has the word as a company at most."""
    known = vocabulary()
    terms = set(known.terms(word)) - known.companies
    is_known = (term in known.known or term in known.measures or term in known.entities for term in terms)
    return not any(is_known) and word.lower() not in GENERIC | LEGAL_FORMS


def _is_whole(name: str) -> bool:
    return not LEGAL_FORMS.isdisjoint(WORD.findall(name.lower().replace(".", ""))[1:])


def _words(name: str) -> list[str]:
    """Without "The" and the legal form."""
    words = WORD.findall(name.lower().replace(".", "").removeprefix("the "))
    while len(words) > 1 and words[-1] in LEGAL_FORMS:
        words.pop()
    return words


def _entity(name: str, *, as_written: bool = False) -> str:
    """The vocabulary's company that the whole name is, if there is one."""
    known = vocabulary()
    terms = [term for term in known.terms(name) if as_written or (term not in known["legal_form"] and term != "the")]
    return terms[0] if len(terms) == 1 and terms[0] in known.companies else ""
