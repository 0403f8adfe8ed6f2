"""How well the words fit a figure that a source gives in a sentence."""

from gateway.attribution.claims.query import Back, Query
from gateway.attribution.figures import fit
from gateway.attribution.figures.expr import Expr, stated
from gateway.attribution.figures.fit import Account, Agreement, Fit
from gateway.attribution.figures.holdings import Holding, Holdings
from gateway.attribution.figures.naming import meanings
from gateway.facts.sentences import Told
from gateway.language.mentions import Role
from gateway.language.periods import Overlap, overlap
from gateway.language.vocabulary import BASIS, ENTITY, MEASURE, NO_TERMS, Terms, vocabulary
from gateway.language.wording import Wording


def fits(holdings: Holdings, holding: Holding, told: Told, query: Query) -> tuple[list[Fit], Terms]:
    """Also the nearby words that it accounts for."""
    known, subject = vocabulary(), told.fact.label
    held = subject.written | told.mention.other.terms
    depth = next((at for at, layer in enumerate(query.layers) if _shares(layer, subject.terms)), None)
    # A sentence that names no measure bears out only its own words: "the desk expects 6% growth".
    if depth is None and query.own.keywords == subject.keywords and NO_TERMS < subject.terms <= query.own.terms:
        depth = 0
    # Words from further off may say whose figure it is, unless its own words do.
    explained = held | holding.words.terms | (told.fact.around.terms - told.fact.around.measures)
    wording, _ = fit.left_over(query, Account(held, explained, depth or 0), holding, holdings)
    is_change = told.mention.role is Role.CHANGE
    is_alike = is_change == (query.role is Role.CHANGE) and (is_change or told.mention.direction * query.direction >= 0)
    found = [
        _of_subject(holding, told, query) if depth is not None else Fit("measure", Agreement.SILENT),
        Fit("level or change", Agreement.AGREES if is_alike else Agreement.SILENT),
        _of_period(holding, told, query),
        fit.of_basis(query, subject.bases, told.fact.around.terms),
        wording,
    ]
    return found, (query.near_terms & explained) - known.everyday - holding.owners


def firm(holdings: Holdings, query: Query) -> list[Expr]:
    """What the sentences of short texts give for a measure and period that the words name, and nothing besides."""
    measures, found = query.own.measures, []
    if not measures or query.role is not Role.LEVEL or any(query.own.has(each) for each in ("sum", "average", "share")):
        return []
    for holding in holdings.bearing_on(query):
        sentences = [each for each in holding.document.few_sentences if measures <= each.terms]
        for told in (each for sentence in sentences for each in sentence.figures):
            subject = told.fact.label
            is_same = subject.measures == measures and query.own.keywords - holding.owners <= subject.terms
            is_dated = query.when.is_stated and told.fact.period.is_dated and not told.mention.amount.hedged
            if (
                is_same
                and is_dated
                and told.mention.role is not Role.SHARE
                and fit.worst(fits(holdings, holding, told, query)[0]) is Agreement.AGREES
            ):
                found.append(stated(holding.source, told.fact))
    return found


def _shares(layer: Wording, held: Terms) -> bool:
    known = vocabulary()
    loosely = any(not layer.terms.isdisjoint(known.loose.get(term, ())) for term in held)
    return loosely or any(
        term[0] == MEASURE or term not in known.known
        for term in layer.derive(meanings).keys() & held
        if term[0] != BASIS
    )


def _of_subject(holding: Holding, told: Told, query: Query) -> Fit:
    """What the sentence says the figure is of, the claim must say too: its measure, names and narrowing words."""
    known, subject = vocabulary(), told.fact.label
    said = query.other.terms.union(*(layer.derive(meanings) for layer in query.layers))
    needed = set(told.whose)
    for words in (subject, told.mention.other):
        needed |= words.measures | {term for term in words.names if term[0] == ENTITY or term not in words.openers}
        needed |= {
            word
            for word, head in words.narrowing
            if head and (head[0] == MEASURE or head in known.loose or head in said - known.known)
        }
    missing = {
        term
        for term in needed - said - subject.bases
        if not holding.is_called(term) and said.isdisjoint(known.loose.get(term, ()))
    }
    missing |= {each for each in ("excluding", "denial", "modal") if subject.has(each) and not query.says(each)}
    if subject.owners and (owners := next((each.owners for each in query.layers if each.owners), None)):
        missing |= subject.owners if owners.isdisjoint(subject.names) else set()
    if told.mention.amount.bound and told.mention.amount.bound != query.amount.bound:
        missing.add("a limit")
    # Where the claim is about something that has a heading of its own, a sentence under another is not.
    headed = (
        NO_TERMS.union(*(each.names - each.openers for each in query.layers)) & holding.document.headed - holding.owners
    )
    if headed.isdisjoint(subject.terms | told.fact.around.terms) and not subject.names - subject.openers:
        missing |= headed
    return Fit("the sentence's subject", Agreement.SILENT if missing else Agreement.AGREES, fit.shown(missing, subject))


def _of_period(holding: Holding, told: Told, query: Query) -> Fit:
    held, when, whole = told.fact.period, query.when, holding.period
    if told.is_earlier and not held.is_dated:
        is_before = any(each.named_year == whole.named_year - 1 for each in when.periods)
        agrees = when.back is not Back.NOT or query.role is Role.BASE or is_before
    elif when.back is not Back.NOT or not when.periods:
        is_past = (held.named_year and held.end < whole.end[:1]) or told.is_earlier
        agrees = bool(is_past) == (when.back is not Back.NOT)
    elif held.is_dated:
        held = held if held.named_year or not whole.named_year else held.in_year(whole.named_year)
        return fit.of_period(query, max(overlap(each, held) for each in when.periods), held)
    else:
        # An undated sentence speaks of its document's period.
        found = max(overlap(each, whole) for each in when.periods)
        agrees = found is Overlap.YES or not whole.is_dated or not (when.is_stated or holding.is_long)
        agrees = agrees or (found is not Overlap.NO and not when.is_stated)
    return Fit("period", Agreement.AGREES if agrees else Agreement.SILENT, str(held))
