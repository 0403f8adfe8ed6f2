"""Inline Markdown and LaTeX: what a stretch of the answer says without them, and where it may be cut."""

import html
import re

_MARKED = re.compile(r"[*_`~\\\[<&\n]|\$\$")
_LINK = re.compile(r"\[([^\[\]]*)\]\((?:[^\s()]|\([^\s()]*\))*(?: \"[^\"]*\")?\)")
_TAG = re.compile(r"</?(?:b|i|u|em|strong|sub|sup|mark|small|span|code|p|li|ul)>")
_BREAK = re.compile(r"<br ?/?>|\\?\s*\n\s*")
_STRONG = re.compile(r"(?<![\d)])\*{2,3}|\*{2,3}(?![\d(])|(?<!\w)__|__(?!\w)|~~|`+")
_EMPHASIS = re.compile(r"(?<![\w)\\])([*_])(?=\S)([^*_]*[^\s*_\\])\1(?![\w(])")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_ENTITY = re.compile(r"&#?\w{1,8};")
_RUN = re.compile(r"\\.|`[^`]*`|\*+|_+")
_UNCLOSED = re.compile(r"(?:^|[\s(*_:])\"[^\s\"][^\"]*\Z|“[^“”]*\Z|「[^「」]*\Z|\[[^\[\])]*\Z")

_LATEX = re.compile(r"\\[a-zA-Z]{2}|\\[\[(]|\$\$")
_MATH_EDGE = re.compile(
    r"\\[\[\]()]|\$\$|\\(?:begin|end)\{\w+\*?\}|\\(?:left|right|[bB]igg?|displaystyle)\b|&(?==| *\\)"
)
_DOLLAR_MATH = re.compile(r"(?<!\\)\$((?:[^$\\]|\\.)*\\[a-zA-Z%](?:[^$\\]|\\.)*)(?<! )\$(?!\d)")
_STYLED = re.compile(r"\\(?:text\w*|math\w+|operatorname|boxed|mbox) ?\{([^{}]*)\}|(?<=\d)\{([,.])\}")
_FRACTION = re.compile(r"\\[dt]?frac ?\{([^{}]*)\} ?\{([^{}]*)\}")
_SCRIPT = re.compile(r"([_^])\{([^{}]*)\}")
_COMMAND = re.compile(r"\\(?:[a-zA-Z]+|[,;:! \\])")
_SIGNS = {r"\times": "×", r"\cdot": "×", r"\div": "/", r"\approx": "≈", r"\pm": "±", r"\Delta": "Δ", r"\!": ""}
_DEEPEST = 4


def plain(text: str) -> str:
    if not _MARKED.search(text):
        return text
    if _LATEX.search(text):
        text = _without_latex(text)
    text = _BREAK.sub(" ", _TAG.sub("", _LINK.sub(r"\1", text)))
    text = _EMPHASIS.sub(r"\2", _STRONG.sub("", text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _ESCAPE.sub(r"\1", text)).strip()


def span_in(text: str, plain_text: str, start: int, end: int) -> tuple[int, int]:
    """Where a stretch of `plain(text)` stands in `text`, which has the same characters with marks between them."""
    if text == plain_text:
        return start, end
    wanted = plain_text[start:end]
    if text.count(wanted) == plain_text.count(wanted) == 1:
        return text.index(wanted), text.index(wanted) + len(wanted)
    pattern = r"[*_~\\{}]*".join(r"\s*" if each.isspace() else re.escape(each) for each in wanted)
    found = list(re.finditer(pattern, text)) or list(
        re.finditer(re.escape(wanted.strip("$€£-−+%() ").split()[0]), text)
    )
    return found[min(plain_text.count(wanted, 0, start), len(found) - 1)].span() if found else (0, len(text))


def _without_latex(text: str) -> str:
    r"""`\frac{a + b}{2} \times 100` as `(a + b) / 2 × 100`."""
    text = _DOLLAR_MATH.sub(r"\1", _MATH_EDGE.sub("", text))
    for _ in range(_DEEPEST):
        text = _STYLED.sub(lambda found: found[1] or found[2] or "", text)
        text = _SCRIPT.sub(lambda found: f"^({found[2]})" if found[1] == "^" else f" {found[2]}", text)
        text = _FRACTION.sub(_fraction, text)
    return " ".join(_COMMAND.sub(lambda command: _SIGNS.get(command[0], " "), text).split())


def _fraction(found: re.Match[str]) -> str:
    above, below = (f"({part})" if re.search(r".[-+*/×−]|\\[tcd]", part) else part for part in found.groups())
    divides = found.string[: found.start()].rstrip().endswith(("/", r"\div")) or found.string.startswith(
        "^", found.end()
    )
    return f"({above} / {below})" if divides else f"{above} / {below}"


def is_open(text: str) -> bool:
    """Whether `text` ends within a quotation, a link's words, code or display mathematics."""
    return text.count("`") % 2 == 1 or bool(_UNCLOSED.search(text)) or in_math(text)


def in_math(text: str) -> bool:
    return text.count("$$") % 2 == 1 or text.rfind("\\[") > text.rfind("\\]")


def balanced(text: str) -> tuple[int, int]:
    """The range of `text` without an emphasis mark at either edge whose partner lies outside it."""
    start, end = 0, len(text)
    opened: list[tuple[int, int]] = []
    for run in _RUN.finditer(text):
        before, after = text[run.start() - 1 : run.start()] or " ", text[run.end() : run.end() + 1] or " "
        if run[0][0] not in "*_" or (before.isspace() and after.isspace()):
            continue
        if before.isalnum() and after.isalnum() and len(run[0]) == 1:
            continue
        marks = len(run[0])
        while marks and opened and not before.isspace() and (after.isspace() or before not in '(["“'):
            at, count = opened.pop()
            if count > marks:
                opened.append((at, count - marks))
            marks = max(marks - count, 0)
        if marks and not after.isspace():
            opened.append((run.start(), marks))
        elif marks and run.end() == len(text):
            end -= marks
    if opened and opened[0][0] == 0:
        start = opened[0][1]
    return start, end
