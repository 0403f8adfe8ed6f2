"""What the pages and the audit record show of a stored answer."""

import json
import re
from typing import Any
from urllib.parse import quote, urldefrag

from jinja2 import Environment, PackageLoader, StrictUndefined

from gateway.domain.locator import column_letters
from gateway.rendering import CLOSING_TITLE, NOTES_TITLE, moment
from gateway.service.pages import verdicts
from gateway.service.pages.markdown import answer_html, claim_html, unbroken
from gateway.storage.evidence_excerpts import is_aligned
from gateway.storage.evidence_format import Exhibit, Saved

AUDIT_VERSION = 1
FRAGMENT_WORDS = 5


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)


def audit_record(saved: Saved) -> dict[str, Any]:
    return {
        "version": AUDIT_VERSION,
        "created_at": saved["created_at"],
        "question": saved["question"],
        "model": saved["model"],
        "gateway_version": saved.get("gateway_version"),
        "prompt_version": saved.get("prompt_version"),
        "failure": saved["failure"],
        "report": saved["report"],
        "sources": saved["sources"],
    }


def original_link(url: str | None, shown: Exhibit | None = None) -> str | None:
    """A public source's address, made to open at the cited page or words."""
    if not url or not re.match(r"https?://", url, re.IGNORECASE):
        return None
    if shown is None:
        return url
    if shown["pages"]:
        return f"{urldefrag(url).url}#page={shown['pages'][0]['number']}"
    directives = dict.fromkeys(_text_directive(cited["text"]) for cited in shown["quotes"] if cited["text"].strip())
    return f"{urldefrag(url).url}#:~:{'&'.join(directives)}"


def _text_directive(text: str) -> str:
    """A browser matches each term within one block, so a long or broken quotation is given by its two ends."""
    lines = [line.split() for line in text.splitlines() if line.strip()]
    whole = len(lines) == 1 and len(lines[0]) <= 2 * FRAGMENT_WORDS
    terms = lines if whole else [lines[0][:FRAGMENT_WORDS], lines[-1][-FRAGMENT_WORDS:]]
    return "text=" + ",".join(quote(" ".join(words), "", errors="ignore").replace("-", "%2D") for words in terms)


def _argument(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _compact(text: str) -> str:
    return re.sub(r"\n\s*\n", "\n", text)


_templates = Environment(
    loader=PackageLoader("gateway.service.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(
    badges=verdicts.BADGES,
    closing_title=CLOSING_TITLE,
    notes_title=NOTES_TITLE,
    answer_html=answer_html,
    claim_html=claim_html,
    original_link=original_link,
)
_templates.filters.update(
    tally=verdicts.tally,
    look=verdicts.look,
    fault_look=verdicts.fault_look,
    figures=verdicts.figures,
    moment=moment,
    letters=column_letters,
    argument=_argument,
    compact=_compact,
    unbroken=unbroken,
)
_templates.tests["aligned"] = is_aligned
_templates.tests["figure"] = re.compile(r"[-+−(]?[$€£¥]? ?\(?\d[\d,. ]*%?\)?%?|[-–—]?").fullmatch
