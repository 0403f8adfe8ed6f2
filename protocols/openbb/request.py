"""A Workspace request -> a Question.

openbb-ai's `QueryRequest` rejects traffic that Workspace really sends, and one bad element would then fail every later
turn of a chat. So only the frame of a request is checked; widgets and results are read leniently, one by one.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from gateway.domain.calls import ClientTool, FetchWidgets, Progress
from gateway.domain.errors import GatewayError
from gateway.domain.events import ToolRequest
from gateway.domain.material import Material, Missing
from gateway.domain.question import Caller, Question
from gateway.domain.source import Arguments, Origin, WidgetId
from gateway.domain.web import web_material
from protocols.openbb import messages as chat
from protocols.openbb.discovery import CHECK_DRAFT, EVIDENCE_LINK, SECOND_LOOK
from protocols.openbb.fields import Json, array, decode, mapping, objects, strings, text
from protocols.openbb.payloads import context_payloads
from protocols.openbb.results import Provenance, Results
from protocols.openbb.state import MAX_CALLS, MAX_URLS, State
from protocols.openbb.widgets import TIERS, Widgets

FIELD_TYPES = {"widgets": dict, "context": list, "tools": list, "urls": list, "timezone": str}
TYPE_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "a string"}


class Malformed(GatewayError):
    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"The request is not valid: {field} {problem}.")


@dataclass(frozen=True, slots=True)
class Query:
    """A question, and what the door itself needs in order to show the answer."""

    question: Question
    widgets: Widgets
    # By material id, for the results that Workspace supplied.
    provenance: Mapping[str, Provenance]
    # The question's place among the messages.
    asked: int
    urls: tuple[str, ...]
    wants_evidence: bool
    # Whether the chat's newest function result would be missed: anything but widgets fetched for this question.
    keeps_result: bool

    def state_after(self, request: ToolRequest) -> State:
        fetched = request.call.widgets if isinstance(request.call, FetchWidgets) else ()
        return State(
            round=request.progress.round,
            asked=self.asked,
            urls=self.urls,
            timezone=self.question.timezone,
            calls=request.progress.calls[:MAX_CALLS],
            outcomes=request.progress.outcomes[:MAX_CALLS],
            at=datetime.now(UTC).replace(microsecond=0),
            on_screen=tuple(self._on_screen(*each) for each in fetched),
        )

    def _on_screen(self, identity: WidgetId, arguments: Arguments) -> float | None:
        widget = self.widgets.find(identity)
        return self.widgets.last_updated(widget) if widget and widget.arguments == arguments else None


def parse(body: bytes, caller: Caller) -> Query:
    """Raises Malformed."""
    try:
        return _query(_checked(body), caller)
    except RecursionError:
        raise Malformed("the body", "is nested too deeply") from None


def _query(request: Json, caller: Caller) -> Query:
    messages = request["messages"]
    state = State.model_validate(mapping(messages[-1], "extra_state") if messages else {})
    asked = chat.question_index(messages, state.asked)
    if asked is None:
        raise Malformed("messages", "holds no question")
    widgets = Widgets(mapping(request, "widgets"))
    options = mapping(request, "workspace_options")
    checks_draft = options.get(CHECK_DRAFT) is True
    words = chat.said(messages[asked])
    if checks_draft:
        words = chat.draft(words, widgets.all)
    if not words.strip():
        raise Malformed(f"messages[{asked}].content", "is empty")

    results = Results(messages, asked, widgets)
    answered = [message for message in messages[asked:] if message["role"] == "tool"]
    urls = tuple(dict.fromkeys(strings(request, "urls")))[:MAX_URLS] or state.urls
    history = chat.history(messages[:asked])
    materials = (
        *(material for material in results.materials if material.earlier),
        *_context(request),
        *_pages(urls, chat.earlier_links(history)),
        *_nameless_widgets(request),
        *(material for material in results.materials if not material.earlier),
    )
    question = Question(
        # A figure in the user's own words counts as their assumption, so a draft is neither question nor history.
        text="" if checks_draft else words,
        history=() if checks_draft else history,
        draft=words if checks_draft else None,
        second_look=options.get(SECOND_LOOK) is True,
        materials=materials,
        caller=caller,
        timezone=State(timezone=request.get("timezone")).timezone or state.timezone,
        widgets=widgets.all,
        client_tools=tuple(_tools(request)),
        exchanges=tuple(results.exchanges),
        progress=Progress(len(answered) if state.round is None else state.round, state.calls, outcomes=state.outcomes),
        shows_artifacts=True,
    )
    just_fetched = bool(results.exchanges) and isinstance(results.exchanges[-1].call, FetchWidgets)
    return Query(
        question,
        widgets,
        results.provenance,
        asked,
        urls,
        wants_evidence=options.get(EVIDENCE_LINK) is True,
        keeps_result=not just_fetched and any(message["role"] == "tool" for message in messages),
    )


def _checked(body: bytes) -> Json:
    try:
        request: Json = decode(body)
    except ValueError as error:
        raise Malformed("the body", f"is not JSON ({error})") from None
    _require(request, dict, "the body")
    _require(request.get("messages"), list, "messages")
    for index, message in enumerate(request["messages"]):
        _require(message, dict, f"messages[{index}]")
        if message.get("role") not in ("human", "ai", "tool"):
            raise Malformed(f"messages[{index}].role", 'must be "human", "ai" or "tool"')
        if message["role"] == "human":
            _require(message.get("content"), str, f"messages[{index}].content")
    for field, kind in FIELD_TYPES.items():
        if request.get(field) is not None:
            _require(request[field], kind, field)
    for tier in TIERS:
        if (entries := mapping(request, "widgets").get(tier)) is not None:
            _require(entries, list, f"widgets.{tier}")
    return request


def _require(value: Any, kind: type, field: str) -> None:
    if not isinstance(value, kind):
        raise Malformed(field, f"must be {TYPE_NAMES[kind]}")


def _tools(request: Json) -> Iterator[ClientTool]:
    for tool in objects(request, "tools"):
        if name := text(tool, "name"):
            schema = mapping(tool, "input_schema")
            yield ClientTool(text(tool, "server_id"), name, text(tool, "description"), schema, text(tool, "url"))


def _context(request: Json) -> Iterator[Material]:
    for index, entry in enumerate(objects(request, "context")):
        data, name = mapping(entry, "data"), text(entry, "name") or "Context"
        # An entry without items is a piece of a widget, and Workspace would find no artifact for its chip.
        origin = Origin("artifact" if "items" in data else "file", name, text(entry, "description"))
        for count, payload in enumerate(context_payloads(data)):
            if not isinstance(payload, Missing):
                yield Material(f"{name}:context.{index}.{count}", origin, payload, earlier=True)


def _pages(urls: tuple[str, ...], earlier: list[str]) -> Iterator[Material]:
    for index, url in enumerate(list(dict.fromkeys([*urls, *reversed(earlier)]))[:MAX_URLS]):
        yield web_material(f"link:{index + 1}", url, earlier=url not in urls)


def _nameless_widgets(request: Json) -> Iterator[Material]:
    """A pinned widget that cannot be asked for is reported like any other source that fails."""
    for index, entry in enumerate(array(mapping(request, "widgets"), "primary")):
        widget = entry if isinstance(entry, dict) else {}
        if not text(widget, "widget_id"):
            field = f"widgets.primary[{index}]"
            origin = Origin("widget", text(widget, "name") or "A pinned widget")
            yield Material(field, origin, Missing(f"{field}.widget_id is missing from the request"))
