"""A model that needs no key, download or network: it quotes the cells and sentences that fit the question best."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import replace

from gateway.answering.extractive.calls import evident_calls, lost_calls, named_tool, numbered_call, repeated_tool
from gateway.answering.extractive.cells import best_cells, gist_cells
from gateway.answering.extractive.changes import change_lines
from gateway.answering.extractive.entries import Entry, entries
from gateway.answering.extractive.moves import Move, largest_move
from gateway.answering.extractive.passages import Passage, best_passages, gist_passages, passages
from gateway.answering.extractive.phrasing import sentence
from gateway.answering.extractive.query import LONGEST_QUESTION, Query, read_query
from gateway.answering.extractive.words import implied, measures, of_class, source_words, term_set, terms
from gateway.answering.messages import disarm
from gateway.answering.model import Output, Prompt
from gateway.attribution.figures.holdings import Holding
from gateway.domain.calls import ToolCall, ToolSpec
from gateway.domain.source import Excerpt, pointer
from gateway.rendering import markdown_text
from gateway.settings import EXTRACTIVE
from gateway.threads import compute

OPENING = "Quoted from the sources, without a language model:"
NOTHING_FITS = "The sources do not contain a sentence or cell that fits the question, so there is nothing to quote."
NOT_FOR_THE_PERIOD = "The sources do not give this for the period that you asked about."
NO_SOURCES = (
    "There are no sources to quote. Add a source, such as a file, and ask again. "
    "For written answers, set `name` under `[model]` in the gateway's configuration."
)
SENTENCES = 3
SOURCES_A_GIST = 8
TOOLS_LISTED = 5

Shown = Sequence[tuple[int, Excerpt]]
Quote = Entry | Move | Passage


class Extractive:
    name = EXTRACTIVE
    calls_tools = False

    async def stream(self, prompt: Prompt) -> AsyncGenerator[Output, None]:
        for output in await compute(_respond, prompt):
            yield output


def _respond(prompt: Prompt) -> Sequence[str | ToolCall]:
    question = prompt.question[:LONGEST_QUESTION]
    query, shown = read_query(question, prompt.history), list(enumerate(prompt.excerpts))
    if spec := named_tool(question, prompt.tools) or repeated_tool(question, prompt.history, prompt.tools):
        return _with_tool(prompt, question, query, spec)
    if shown:
        return _answer(query, shown)
    if not prompt.uses and prompt.tool_choice == "auto" and (calls := lost_calls(prompt.history, prompt.tools)):
        return calls
    titles = [markdown_text(spec.title) for spec in prompt.tools if spec.title][:TOOLS_LISTED]
    return [NO_SOURCES, *([f"\n\nTo have a tool called, name it: {', '.join(titles)}."] if titles else [])]


def _with_tool(prompt: Prompt, question: str, query: Query, spec: ToolSpec) -> Sequence[str | ToolCall]:
    title = markdown_text(spec.title or "")
    uses = [use for use in prompt.uses if use.call.name == spec.name]
    calls, missing = evident_calls(question, spec)
    if calls[len(uses) :] and all(use.excerpts for use in uses) and prompt.tool_choice == "auto":
        return [numbered_call(len(prompt.uses), spec, calls[len(uses)])]
    if results := sorted({index for use in uses for index in use.excerpts}):
        server = term_set((spec.title or "").split()[:-1])
        server -= measures(server)
        names = tuple(name for name in query.names if not term_set([name]) <= server)
        asked = replace(query, words=query.words - server, names=names, broad=True)
        return _answer(asked, [(index, prompt.excerpts[index]) for index in results])
    if missing and not uses:
        example = markdown_text(" ".join(f"{name}=…" for name in missing))
        return [f"I cannot tell the arguments for {title} from the question. Please add them, as in {example}"]
    return [f"I could not get a result from {title}, so there is nothing to quote."]


def _answer(query: Query, shown: Shown) -> list[str]:
    if changes := list(change_lines(shown)):
        return [OPENING, *changes]
    shown = _of_those_named(query, shown)
    parts = {whose: (part, entries(part), passages(part)) for whose, part in _by_company(shown).items()}
    # Whom the library has found is no subject to look for.
    known = term_set([*parts, *" ".join(parts).split()]) - measures(query.words)
    names = tuple(name for name in query.names if not term_set([name]) <= known)
    query, is_named = replace(query, words=query.words - known, names=names), bool(query.names)
    found = {whose: _choose(query, *part) for whose, part in parts.items()}
    quotes = [quote for each in found.values() for quote in each]
    if not quotes:
        is_untimely = query.periods and any(_choose(replace(query, periods=()), *part) for part in parts.values())
        return [NOT_FOR_THE_PERIOD if is_untimely else NOTHING_FITS]
    lacking = [whose for whose, each in found.items() if whose and not each and is_named]
    remarks = [
        f"The sources do not give a sentence or cell that fits for {markdown_text(each.rstrip('.'))}."
        for each in lacking
    ]
    if absent := _absent(query, shown):
        remarks.append(f"The sources do not mention {markdown_text(' or '.join(absent))} in the parts that were read.")
    lines = dict.fromkeys(map(_line, quotes))
    return [*(f"{remark}\n\n" for remark in remarks), f"{OPENING}\n", *lines]


def _by_company(shown: Shown) -> dict[str, Shown]:
    """Each company that a library brought is quoted from in turn, after the sources that name none."""
    parts: dict[str, Shown] = {}
    for index, each in shown:
        whose = each.source.origin.params.get("company", "") if each.source.origin.library else ""
        parts[whose] = [*parts.get(whose, ()), (index, each)]
    return parts


def _of_those_named(query: Query, shown: Shown) -> Shown:
    """Where a source is a named company's own, those that do not mention the company are left out."""
    holdings = [Holding(source) for source in dict.fromkeys(each.source for _, each in shown)]
    names = {name for name in term_set(query.names) if any(name in each.owners for each in holdings)}
    if not names or len(holdings) < 2:
        return shown
    kept = {each.source for each in holdings if any(map(each.is_called, term_set(query.names)))}
    if any(each.source.origin.library for each in holdings):
        # What the user brought comes first, unless it is another company's.
        kept |= {each.source for each in holdings if not (each.owners or each.source.origin.library)}
    kept |= {
        each.source for _, each in shown if each.source not in kept and term_set(query.names) & term_set([each.text])
    }
    return [(index, each) for index, each in shown if each.source in kept]


def _absent(query: Query, shown: Shown) -> list[str]:
    """The names in a question, and the items that it lists, of which the excerpts have no word."""
    if not query.names and not query.items:
        return []
    known = frozenset().union(*(source_words(each.source.origin).union(terms(each.text)) for _, each in shown))
    known = known.union(word for word in query.words if implied(word) & known)
    return [each for each in dict.fromkeys((*query.names, *query.items)) if not term_set([each]) & known]


def _choose(query: Query, shown: Shown, cells: Sequence[Entry], sentences: Sequence[Passage]) -> list[Quote]:
    named = [(index, each) for index, each in shown if _names_source(query, each)]
    if query.broad and named:
        return _gist(query, named, cells, sentences)
    chosen, covered = best_cells(query, cells)
    if not chosen and not query.topics and query.extreme and (move := largest_move(query, cells)):
        return [move]
    if not chosen and not query.topics and (query.broad or (query.periods and not query.names)):
        return _gist(query, shown, cells, sentences)
    rest = query.topics - covered - of_class("minor")
    if not chosen or query.wants_reasons:
        said = best_passages(query, sentences, 1 if query.counted else SENTENCES)
    elif rest:
        said = best_passages(replace(query, words=rest, broad=False), sentences, 2)
    else:
        said = best_passages(query, sentences, 1) if query.broad else []
    if query.broad and not chosen and not said:
        return _gist(query, shown, cells, sentences)
    # Cells that fit only a part of one subject, as fees do "membership renewal rate", come second.
    return [*said, *chosen] if query.wants_reasons or (rest and not (query.items or query.broad)) else [*chosen, *said]


def _names_source(query: Query, excerpt: Excerpt) -> bool:
    """Whether the question is about a source as a whole, as in "What does the analyst note say?"."""
    name = term_set([excerpt.source.origin.name.rsplit(".", 1)[0]])
    return bool(name) and name <= query.words and not measures(name)


def _gist(query: Query, shown: Shown, cells: Sequence[Entry], sentences: Sequence[Passage]) -> list[Quote]:
    quotes: list[Quote] = []
    for source in list(dict.fromkeys(each.source for _, each in shown))[:SOURCES_A_GIST]:
        own = {index for index, each in shown if each.source is source}
        figures = gist_cells(query, [entry for entry in cells if entry.sheet.excerpt in own])
        said = gist_passages([passage for passage in sentences if passage.excerpt in own], fragments=not figures)
        quotes += [*figures, *said]
    return quotes


def _line(quote: Quote) -> str:
    text = (
        quote.text if isinstance(quote, Passage) else quote.sentence() if isinstance(quote, Move) else sentence(quote)
    )
    excerpt = quote.excerpt if isinstance(quote, Passage) else quote.sheet.excerpt
    return f"\n- {markdown_text(disarm(text))} [{pointer(excerpt)}]"
