"""What names mean: measures, entities, bases and classes of everyday words, from TOML files.

A term is what a name is read as: "=capex" for a measure, "@japan" for an entity, "#adjusted" for a basis, and the stems
of its words for anything else. There is one vocabulary in a process, since facts are read once for all requests.
"""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from gateway.domain.errors import GatewayError
from gateway.language.arithmetic import Node, leaves, parse_definition
from gateway.language.spelling import ENGLISH, listed
from gateway.language.words import JOINERS, Word, words

MEASURE, ENTITY, BASIS = "=", "@", "#"
Terms = frozenset[str]
NO_TERMS: Terms = frozenset()


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    names: tuple[str, ...] = ()


class Measure(_Entry):
    # Broader words, which mean it only where they can mean nothing else.
    loosely: tuple[str, ...] = ()
    unit: Literal["money", "per share", "percent", "multiple", "count", "days"] | None = None
    over_time: Literal["sum", "last"] | None = None
    statement: Literal["income", "balance", "cash flow"] | None = None
    formula: str | tuple[str, ...] = ()


class Entity(_Entry):
    kind: str = "company"


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    measure: dict[str, Measure] = {}
    entity: dict[str, Entity] = {}
    alias: dict[str, str] = {}


@dataclass(slots=True)
class _Branch:
    """A point in the tree of names: what the words so far stand for, and the words that may follow."""

    terms: tuple[str, ...] = ()
    # For a name such as "US" or "IT", which is another word in lower case.
    in_capitals: tuple[str, ...] = ()
    following: dict[str, "_Branch"] = field(default_factory=dict)


class Vocabulary:
    def __init__(self, own_files: Sequence[Path] = ()) -> None:
        shipped = sorted((files("gateway.language") / "vocabulary").iterdir(), key=lambda each: each.name)
        loaded = [_load(each) for each in (*shipped, *own_files)]
        self._root = _Branch()
        self.measures: dict[str, Measure] = {}
        self.entities: dict[str, Entity] = {}
        # The bases that exclude each other, and those that hold where none is named.
        self.basis_groups = [frozenset(BASIS + name for name in bases) for bases in ENGLISH["basis"].values()]
        self.usual = frozenset(BASIS + next(iter(bases)) for bases in ENGLISH["basis"].values())
        for bases in ENGLISH["basis"].values():
            for name, others in bases.items():
                self._name(BASIS + name, [name, *listed(others)])
        for each in loaded:
            self._add(self.entities, ENTITY, each.entity)
            self._add(self.measures, MEASURE, each.measure)
        self.classes = {
            name: frozenset(map(self._term, listed(text)))
            for name, text in (ENGLISH["class"] | ENGLISH["label_class"]).items()
        }
        for aliases in (ENGLISH["alias"], *(each.alias for each in loaded)):
            for spelling, meaning in aliases.items():
                self._insert(spelling, self.terms(meaning))
        self.classes["move"] |= self["rise"] | self["fall"]
        self.known: Terms = NO_TERMS.union(*(terms for name, terms in self.classes.items() if name in ENGLISH["class"]))
        # The measures that each word may loosely stand for.
        self.loose: dict[str, set[str]] = {}
        for term, measure in self.measures.items():
            for name in measure.loosely:
                self.loose.setdefault(self._term(name), set()).add(term)
        # Words that do not say which figure is meant. "Close" is such a word as well as a measure.
        self.everyday = self.known - self.measures.keys() - self.entities.keys() | self["neutral"]
        self.sole_bases = {self._term(word): BASIS + basis for word, basis in ENGLISH["sole_basis"].items()}
        self.companies = frozenset(term for term, each in self.entities.items() if each.kind == "company")
        self.definitions = {term: self._formulas(term) for term, each in self.measures.items() if each.formula}
        # "Diluted" beside "EPS" is "diluted EPS": for a measure, each word that makes another of it.
        self.narrower: dict[str, dict[str, str]] = {}
        for term in self.measures:
            first, _, rest = term[1:].partition(" ")
            if len(broader := self.terms(rest)) == 1 and broader[0] in self.measures:
                for word in {*self.terms(first)} - {*self.measures} - self["function"] - self["minor"]:
                    self.narrower.setdefault(broader[0], {})[word] = term

    def __getitem__(self, word_class: str) -> Terms:
        return self.classes[word_class]

    def terms(self, text: str) -> tuple[str, ...]:
        return tuple(term for _, _, terms in self.read(words(text)) for term in terms)

    def read(self, run: Sequence[Word]) -> Iterator[tuple[int, int, tuple[str, ...]]]:
        """The indexes of each name's first and last word, and its terms. The longest name wins."""
        at = 0
        while at < len(run):
            last, is_aside = at, False
            terms: tuple[str, ...] = (run[at].stem,)
            branch: _Branch | None = self._root
            for index in range(at, len(run)):
                word = run[index]
                if branch is None:
                    break
                following = branch.following
                # A name runs over an aside that it does not have: "cash provided by (used in) operations".
                is_aside = word.stem != ")" and (
                    is_aside or (index > at and run[index - 1].stem == "(" and word.stem not in following)
                )
                if is_aside:
                    continue
                if index > at and word.stem in JOINERS:
                    # A name may end in such a word ("used in"), but within one any will do.
                    if word.stem in following and following[word.stem].terms:
                        last, terms = index, following[word.stem].terms
                    branch = following.get(
                        "~", branch if run[index - 1].stem in JOINERS or run[index - 1].stem == ")" else None
                    )
                elif index > at and word.stem in ("(", ")", ","):
                    # It runs over a comma only as a list does: "selling, general and administrative".
                    branch = branch if word.stem != "," or any(each.following for each in following.values()) else None
                elif (branch := following.get(word.stem)) and (
                    found := (word.text.isupper() and branch.in_capitals) or branch.terms
                ):
                    last, terms = index, found
            yield at, last, terms
            at = last + 1

    def inputs(self, term: str, depth: int = 3) -> Terms:
        """The measures that a measure's definitions are made of, and theirs in turn."""
        direct = {
            str(leaf) for node in self.definitions.get(term, ()) for leaf in leaves(node) if isinstance(leaf, str)
        }
        return frozenset(direct).union(*(self.inputs(each, depth - 1) for each in direct if depth > 1))

    def _add(self, known: dict[str, Any], mark: str, entries: Mapping[str, _Entry]) -> None:
        """An entry under a name that is already known adds to that name's entry."""
        for key, entry in entries.items():
            same = self.terms(key)
            term = same[0] if len(same) == 1 and same[0] in known else mark + key.lower()
            if earlier := known.get(term):
                entry = earlier.model_copy(
                    update=entry.model_dump(exclude_unset=True) | {"names": earlier.names + entry.names}
                )
            known[term] = entry
            self._name(term, [key, *entry.names])

    def _name(self, term: str, names: Sequence[str]) -> None:
        for name in names:
            self._insert(name, (term,))

    def _insert(self, name: str, terms: tuple[str, ...]) -> None:
        stems = [word.stem for word in words(name) if word.stem not in ",()"]
        joined = [each if not 0 < at < len(stems) - 1 or each not in JOINERS else "~" for at, each in enumerate(stems)]
        collapsed = [each for at, each in enumerate(joined) if each != "~" or joined[at - 1] != "~"]
        for path in (collapsed, [each for each in collapsed if each != "~"])[: 1 + (terms[0][0] in MEASURE + ENTITY)]:
            branch = self._root
            for step in path:
                branch = branch.following.setdefault(step, _Branch())
            if name.isupper() and len(stems) == 1:
                branch.in_capitals = terms
            elif path is collapsed or not branch.terms:
                branch.terms = terms

    def _term(self, phrase: str) -> str:
        """The one term of a word or phrase, which is given one if it has none."""
        if len(terms := self.terms(phrase)) != 1:
            self._insert(phrase, terms := (" ".join(word.stem for word in words(phrase)),))
        return terms[0]

    def _formulas(self, term: str) -> list[Node]:
        def measure(name: str) -> str:
            if len(found := self.terms(name)) != 1 or found[0] not in self.measures:
                raise GatewayError(
                    f'The formula of "{term[1:]}" uses "{name}", which is not a measure in the vocabulary.'
                )
            return found[0]

        texts = self.measures[term].formula
        nodes = [parse_definition(text, measure) for text in ([texts] if isinstance(texts, str) else texts)]
        if None in nodes:
            raise GatewayError(f'The formula of "{term[1:]}" is not arithmetic over measures and numbers.')
        return [node for node in nodes if node is not None]


def _load(path: Any) -> _File:
    try:
        return _File.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        problem = error.errors()[0]
        raise GatewayError(
            f"vocabulary.files: {path}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}"
        ) from None
    except (OSError, ValueError) as error:
        raise GatewayError(f"vocabulary.files: {path} could not be read: {error}") from None


_current: list[tuple[tuple[Path, ...], Vocabulary]] = []


def install(own_files: Sequence[Path]) -> None:
    """Adds the operator's files to the built-in vocabulary. Sources that were read before keep their old terms."""
    if not _current or _current[0][0] != tuple(own_files):
        _current[:] = [(tuple(own_files), Vocabulary(own_files))]


def vocabulary() -> Vocabulary:
    if not _current:
        install(())
    return _current[0][1]
