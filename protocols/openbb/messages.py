"""A chat's messages -> the current question, and the turns before it as a model should see them."""

import re
from collections.abc import Iterable

from gateway.domain.calls import Widget
from gateway.domain.question import Turn
from gateway.domain.web import links_in
from gateway.rendering import earlier_answer, without_additions
from protocols.openbb.discovery import AGENT_ID
from protocols.openbb.fields import Json, decode_text, text
from protocols.openbb.tables import without_check_column

EVIDENCE_LABEL = "See the evidence for this answer"

_MARKERS = re.compile(
    r"<\|start_(citation|artifact)_id\|>[^<]*<\|end_\1_id\|>|<\|(?:start|end)_\w{1,20}\|>"
    r"|</?(?:citation|artifact)\b[^<>]*>"
)
_IMAGES = re.compile(r"(?<!!)!++(?=\[)|<img\b[^<>]*>", re.IGNORECASE)


def question_index(messages: list[Json], resumed: int | None) -> int | None:
    """The user's last message or, after it, a task that another agent handed over. A resumed answer knows which."""
    turn = [] if resumed is None else messages[resumed:]
    if turn and said(turn[0]) and all(message["role"] != "human" for message in turn[1:]):
        return resumed
    for index in reversed(range(len(messages))):
        message = messages[index]
        if message["role"] == "human":
            return index
        handed_over = index == len(messages) - 1 or message.get("agent_id") not in (None, AGENT_ID)
        if handed_over and said(message):
            return index
    return None


def said(message: Json) -> str:
    """A message's words; nothing for a function call or its result."""
    content = text(message, "content")
    if message["role"] == "human":
        return content
    if message["role"] == "tool" or _is_call(content):
        return ""
    written = without_check_column(_MARKERS.sub("", content))
    return without_additions(written).partition(f"\n\n[{EVIDENCE_LABEL}]")[0].strip()


def history(messages: list[Json]) -> tuple[Turn, ...]:
    turns: list[Turn] = []
    for message in messages:
        if not (words := said(message)):
            continue
        if message["role"] == "human":
            turns.append(Turn("user", words))
        elif turns and turns[-1].role == "user" and _repeats(words, turns[-1].text):
            # A draft was checked. Left in the user's turn, its figures would pass for the user's own assumptions.
            turns[-1:] = Turn("user", "Check my draft."), Turn("assistant", _MARKERS.sub("", message["content"]))
        else:
            turns.append(Turn("assistant", words, earlier_answer(message["content"]).warnings))
    return tuple(turns)


def earlier_links(turns: Iterable[Turn]) -> list[str]:
    """Workspace lists the links of the newest question only, and a follow-up needs the others."""
    return [link for turn in turns if turn.role == "user" for link in links_in(turn.text)]


def draft(message: str, widgets: Iterable[Widget]) -> str:
    """A message as a text to check: without the mentions around it, or markup that Workspace would act on."""
    mentions = sorted((f"@{widget.name}" for widget in widgets if widget.tier == "pinned"), key=len, reverse=True)
    words = _without_markup(message)
    for _ in mentions:
        if mention := next((each for each in mentions if words.startswith(each) or words.endswith(each)), None):
            words = words.removeprefix(mention).removesuffix(mention).strip()
        else:
            break
    return words


def _repeats(answer: str, message: str) -> bool:
    """Whether an answer is the message itself, but for mentions around it."""
    before, same, after = _without_markup(message).partition(answer)
    return bool(same) and all(rest.lstrip()[:1] in ("", "@") for rest in (before, after))


def _without_markup(message: str) -> str:
    return _IMAGES.sub("", _MARKERS.sub("", message)).strip()


def _is_call(content: str) -> bool:
    value = decode_text(content) if content.startswith("{") else None
    return isinstance(value, dict) and "function" in value and "input_arguments" in value
