"""Arithmetic as a tree: a formula that a model gives, a sum that an answer spells out, or a measure's definition.

The only operators are + - * / and ^, and the only operands are amounts and names. Nothing is ever run as code.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from gateway.language.amounts import Amount, find_amounts


@dataclass(frozen=True, slots=True)
class Operator:
    symbol: str
    left: "Node"
    right: "Node"


@dataclass(frozen=True, slots=True)
class Call:
    """A function of its arguments, such as average(inventory)."""

    name: str
    arguments: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class _Name:
    text: str


# A string is a name: a measure's term, or an address.
Node = Amount | Operator | Call | str
Token = Amount | _Name | str

_MOST_TOKENS = 120
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_SYMBOLS = {
    **dict.fromkeys(("+", "plus"), "+"),
    **dict.fromkeys(("-", "−", "–", "minus", "less"), "-"),
    **dict.fromkeys(("*", "×", "x", "·", "times", "multiplied by"), "*"),
    **dict.fromkeys(("/", "÷", "divided by", "out of"), "/"),
    **dict.fromkeys(("^", "**"), "^"),
    **dict.fromkeys(("=", "≈", "equals", "gives", "which is"), "="),
    **dict.fromkeys("([", "("),
    **dict.fromkeys(")]", ")"),
}
_SYMBOL = re.compile(
    "|".join(
        rf"\b{each}\b" if each[0].isalpha() else re.escape(each) for each in sorted(_SYMBOLS, key=len, reverse=True)
    )
)
_ASIDE = re.compile(r"\([^()]*[^\W\d][^()]*\)|(?<=[^\W\d])[-/](?=[^\W\d])|\bless than\b")
_MOST_WORDS = 7
_SCALED = re.compile(r"(?:[*×/÷]|\bx|\b(?:[Dd]ivid|[Mm]ultipl)\w+[^.;]{0,80}\bby) ?$")
_SCALING = re.compile(r" ?[*×/÷x-] [(\[]*[^\W\d]")


def leaves(node: Node) -> Iterator[Amount | str]:
    if isinstance(node, Operator | Call):
        for part in node.arguments if isinstance(node, Call) else (node.left, node.right):
            yield from leaves(part)
    else:
        yield node


def operands(node: Node) -> list[Amount]:
    return [leaf for leaf in leaves(node) if isinstance(leaf, Amount)]


def parse_definition(text: str, resolve: Callable[[str], str]) -> Node | None:
    """Arithmetic over names, each as `resolve` gives it. A minus sign has a space on each side."""
    pieces = [each.strip() for each in re.split(r"( - |[+*/^(),])", text[: 10 * _MOST_TOKENS]) if each.strip()]
    tokens: list[Token] = []
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=False):
        if piece in "-+*/^(),":
            tokens.append(piece)
        elif re.fullmatch(r"\d+(?:\.\d+)?", piece):
            tokens.append(Amount(float(piece), len(piece.partition(".")[2])))
        else:
            tokens.append(_Name(piece.lower() if following == "(" else resolve(piece)))
    return _parse(tokens)


def parse_formula(text: str) -> Node | None:
    """None unless the text is arithmetic and nothing else. The result after an equals sign is ignored."""
    text = text[: 10 * _MOST_TOKENS].partition("=")[0]
    spaced = re.sub(r"(?<!\d[eE])[-+*/^()]", r" \g<0> ", text.replace("**", "^"))
    tokens: list[Token] = []
    at = 0
    for amount in (*find_amounts(spaced), None):
        gap = spaced[at : amount.start if amount else None]
        if _SYMBOL.sub("", gap).strip():
            return None
        tokens += [_SYMBOLS[symbol] for symbol in _SYMBOL.findall(gap)]
        if amount:
            tokens.append(amount)
            at = amount.end
    return _parse(tokens)


def in_worded_formulas(text: str, amounts: Sequence[Amount]) -> Iterator[Amount]:
    """The numbers that are worked on words and not on other numbers, as in "(profit / revenue) * 100"."""
    for at, amount in enumerate(amounts):
        gap = text[amounts[at - 1].end if at else 0 : amount.start]
        is_joined = at and _joint(gap, amount, has_equals=True, dividing=False) not in (None, ["="])
        if not is_joined and (_SCALED.search(gap[-100:]) or _SCALING.match(text, amount.end)):
            yield amount


def equations(text: str, amounts: Sequence[Amount]) -> Iterator[list[Node]]:
    """Each run of arithmetic in a sentence, as the sides that its equals signs part."""
    run: list[Token] = []
    has_equals = bool(re.search(r"[=≈]|\bequals\b|[Dd]ividing .* gives\b", text[:2000]))
    for at, amount in enumerate(amounts):
        before = amounts[at - 1].end if at else 0
        gap = text[before : amount.start]
        dividing = "dividing" in text[max(0, before - 120) : before].lower()
        joint = _joint(gap, amount, has_equals, dividing) if at else None
        if joint is None:
            yield from _sides(run, gap)
            opening = re.search(r"[(\[ ]*$", text[max(before, amount.start - 12) : amount.start])
            run = ["("] * len(opening[0].replace(" ", "")) if opening else []
        elif not set(joint) - set("()"):
            joint, amount = [*joint, "-" if amount.sign < 0 else "+"], replace(amount, sign=0)
        run += [*(joint or ()), amount]
    if amounts:
        yield from _sides(run, text[amounts[-1].end :])


def _joint(gap: str, following: Amount, has_equals: bool, dividing: bool) -> list[str] | None:
    """The operator and brackets between two amounts; None if words or punctuation part them."""
    gap = _ASIDE.sub(" ", gap)
    if dividing:
        gap = re.sub(r"\bby\b", "/", gap.replace("divided by", "/"), count=1)
    symbols = [_SYMBOLS[symbol] for symbol in _SYMBOL.findall(gap)]
    operators = [symbol for symbol in symbols if symbol not in "()"]
    rest = _SYMBOL.sub(" ", gap)
    wordy = rest.replace("\0", "").split()
    if re.search(r"[,;:.|]", rest) or len(wordy) > _MOST_WORDS or len(operators) > 1:
        return None
    if not operators:
        return symbols if has_equals and following.sign and not wordy else None
    is_dash = operators == ["-"] and not re.search("minus|less|−", gap)
    if not has_equals and ((is_dash and (wordy or " - " not in gap)) or gap == "/" or operators == ["="]):
        return None
    return symbols


def _sides(run: list[Token], after: str) -> Iterator[list[Node]]:
    if not any(isinstance(token, str) and token in _PRECEDENCE for token in run) or len(run) > _MOST_TOKENS:
        return
    closing = re.match(r"[)\] ]*", after)
    run = [*run, *[")"] * len(closing[0].replace(" ", "") if closing else "")]
    cuts = [-1, *(at for at, token in enumerate(run) if token == "="), len(run)]
    sides = [_parse(_balanced(run[start + 1 : end])) for start, end in pairwise(cuts)]
    if all(sides):
        yield [side for side in sides if side]


def _balanced(tokens: Sequence[Token]) -> list[Token]:
    """Without the brackets that belong to the sentence around it."""
    opened: list[int] = []
    stray = set()
    for at, token in enumerate(tokens):
        if token == "(":
            opened.append(at)
        elif token == ")" and opened:
            opened.pop()
        elif token == ")":
            stray.add(at)
    return [token for at, token in enumerate(tokens) if at not in stray and at not in opened]


def _parse(tokens: Sequence[Token]) -> Node | None:
    pending = list(reversed(tokens))
    node = _expression(pending, 1) if len(tokens) <= _MOST_TOKENS else None
    return None if pending else node


def _expression(pending: list[Token], least: int) -> Node | None:
    left = _operand(pending)
    while left and pending and isinstance(symbol := pending[-1], str) and _PRECEDENCE.get(symbol, 0) >= least:
        pending.pop()
        right = _expression(pending, _PRECEDENCE[symbol] + (symbol != "^"))
        left = Operator(symbol, left, right) if right else None
    return left


def _operand(pending: list[Token]) -> Node | None:
    token = pending.pop() if pending else None
    if isinstance(token, Amount):
        return token
    if isinstance(token, _Name):
        return _call(token.text, pending) if pending[-1:] == ["("] else token.text
    if token == "-" and pending and isinstance(amount := pending[-1], Amount):
        pending.pop()
        return replace(amount, sign=-1)
    if token == "(" and (inner := _expression(pending, 1)) and pending and pending.pop() == ")":
        return inner
    return None


def _call(name: str, pending: list[Token]) -> Call | None:
    arguments = []
    while pending and pending.pop() in ("(", ",") and (argument := _expression(pending, 1)):
        arguments.append(argument)
        if pending[-1:] == [")"]:
            pending.pop()
            return Call(name, tuple(arguments))
    return None
