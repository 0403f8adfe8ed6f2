"""The kinds of document, from language/forms.toml."""

import re
import tomllib
from importlib.resources import files

from gateway.language.spelling import any_of, listed

_DATA = tomllib.loads((files("gateway.language") / "forms.toml").read_text("utf-8"))
GENERIC = frozenset(listed(_DATA["generic"]))
PERIODIC = frozenset(form for form, each in _DATA["form"].items() if each.get("periodic"))
ANNUAL = frozenset(form for form, each in _DATA["form"].items() if each.get("annual"))


def _patterns(*keys: str) -> dict[str, re.Pattern[str]]:
    spellings = {form: listed(",".join(filter(None, map(each.get, keys)))) for form, each in _DATA["form"].items()}
    return {form: re.compile(rf"(?i)\b(?:{any_of(each)})s?\b") for form, each in spellings.items()}


_NAMES, _MARKS = _patterns("names"), _patterns("names", "marks")


def forms_named(question: str) -> frozenset[str]:
    return frozenset(form for form, pattern in _NAMES.items() if pattern.search(question))


def form_of(*titles: str) -> str:
    """The first form that one of the titles names, or else that one has a mark of."""
    for patterns in (_NAMES, _MARKS):
        for title in titles:
            if found := [(each.start(), form) for form, pattern in patterns.items() if (each := pattern.search(title))]:
                return min(found)[1]
    return ""


def without_forms(text: str) -> str:
    """With a bar where a form is named."""
    for pattern in _NAMES.values():
        text = pattern.sub("|", text)
    return text
