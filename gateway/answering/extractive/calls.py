"""Calling the tool that a question plainly names, with the arguments that it plainly gives."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from gateway.answering.extractive.query import LONGEST_QUESTION
from gateway.answering.extractive.words import proper_names
from gateway.domain.calls import ToolCall, ToolSpec
from gateway.domain.question import Turn
from gateway.language.spelling import stem

# Words of a tool's name that a user may leave out. Any other verb, such as "delete", has to be said.
_OPTIONAL_WORDS = frozenset(
    map(stem, ("get", "fetch", "list", "read", "retrieve", "company", "data", "info", "by", "for", "of"))
)
_TOOL_WORDS = frozenset(map(stem, ("tool", "call", "mcp")))
_FORBIDS = re.compile(r"\b(don['’]?t|not|never|without)\W+(\w+\W+)?(use|using|call|calling|run)", re.IGNORECASE)
_ABOUT_THE_TOOL = re.compile(r"\b(what|how) (does|is|do|would) .*\b(tool|do|work)\W*$", re.IGNORECASE)
_AGAIN = re.compile(r"\bthe same for\b|^\W*(?:and|now|what about|how about)(?: for)? \S+$", re.IGNORECASE)
_TICKER_NAME = re.compile(r"ticker|symbol", re.IGNORECASE)
_TICKER = re.compile(r"(?<![\w&])[A-Z]{1,5}(?:[.-][A-Z]{1,2})?(?![\w&])")
_QUOTED = re.compile(r"[\"“]([^\"“”]+)[\"”]")
_YEAR = re.compile(r"(?<![\d-])(?:19|20)\d\d(?![\d-])")
_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_MOST_CALLS = 4
_TURNS_BACK = 10


def named_tool(question: str, tools: Sequence[ToolSpec]) -> ToolSpec | None:
    """The one tool whose name the question has, along with its server's name or the word "tool"."""
    if _FORBIDS.search(question) or _ABOUT_THE_TOOL.search(question):
        return None
    said, merits = _words(question), []
    for spec in tools:
        server, _, name = (spec.title or "").rpartition(" ")
        needed = _words(name) - _OPTIONAL_WORDS or _words(name)
        is_spelled = "_" in name and name.lower() in question.lower()
        has_server = bool(server) and _words(server) <= said
        if needed and needed <= said and (has_server or is_spelled or said & _TOOL_WORDS):
            merits.append(((is_spelled, has_server, len(needed), len(_words(name) & said)), spec))
    best = [spec for merit, spec in merits if merit == max(each for each, _ in merits)]
    return best[0] if len(best) == 1 else None


def repeated_tool(question: str, history: Sequence[Turn], tools: Sequence[ToolSpec]) -> ToolSpec | None:
    """The tool of the question before, if this one only gives it other arguments: "Now the same for MSFT"."""
    if not _AGAIN.search(question):
        return None
    asked = (turn.text for turn in reversed(history) if turn.role == "user" and not _AGAIN.search(turn.text))
    spec = named_tool(next(asked, "")[:LONGEST_QUESTION], tools)
    return spec if spec and evident_calls(question, spec)[0] not in ([], ["{}"]) else None


def lost_calls(history: Sequence[Turn], tools: Sequence[ToolSpec]) -> list[ToolCall]:
    """The chat's latest calls, for a follow-up that comes without their results. None that may change anything."""
    asked = [turn for turn in history if turn.role == "user"]
    for at in reversed(range(len(asked))[-_TURNS_BACK:]):
        question = asked[at].text[:LONGEST_QUESTION]
        if spec := named_tool(question, tools) or repeated_tool(question, asked[:at], tools):
            calls = evident_calls(question, spec)[0] if spec.read_only else []
            return [numbered_call(number, spec, arguments) for number, arguments in enumerate(calls)]
    return []


def numbered_call(number: int, spec: ToolSpec, arguments: str) -> ToolCall:
    return ToolCall(f"call{number:05}", spec.name, arguments)


def evident_calls(question: str, spec: ToolSpec) -> tuple[list[str], list[str]]:
    """The arguments of each call as JSON, one call a ticker, and the required arguments that are not evident."""
    properties, required = spec.schema.get("properties"), spec.schema.get("required")
    required = [name for name in required if isinstance(name, str)] if isinstance(required, list) else []
    calls: list[dict[str, Any]] = [{}]
    for name, schema in properties.items() if isinstance(properties, dict) else ():
        schema = _plain_schema(schema)
        values = _values(question, name, schema, spec, is_only=required == [name])
        if values and schema.get("type") == "array":
            values = [values]
        if len(values) == 1 or (values and len(calls) == 1):
            calls = [{**call, name: value} for call in calls for value in values[:_MOST_CALLS]]
    missing = [name for name in required if name not in calls[0]]
    return [] if missing else [json.dumps(call) for call in calls], missing


def _plain_schema(schema: Any) -> Mapping[str, Any]:
    """An optional argument's schema is that of its first alternative."""
    if isinstance(schema, dict) and isinstance(schema.get("anyOf"), list) and schema["anyOf"]:
        schema = schema["anyOf"][0]
    return schema if isinstance(schema, dict) else {}


def _values(question: str, name: str, schema: Mapping[str, Any], spec: ToolSpec, *, is_only: bool) -> list[Any]:
    label = "[ _]".join(map(re.escape, name.split("_")))
    found: list[str]
    if given := re.search(rf"\b{label} ?[=:] ?(?:[\"“]([^\"“”]+)[\"”]|([^\s,;]*[^\s,;.?!]))", question, re.IGNORECASE):
        found = [given[1] or given[2]]
    elif isinstance(options := schema.get("enum"), list):
        return [option for option in options if _words(str(option)) and _words(str(option)) <= _words(question)]
    elif _TICKER_NAME.search(name):
        found = _tickers(question, spec)
    elif name.lower().endswith("year"):
        found = _YEAR.findall(question)
    elif name.lower().endswith("date"):
        found = _DATE.findall(question)
        found = found[:1] if re.match("start|from", name) else found[1:2] if re.match("end|to", name) else found
    else:
        found = (_QUOTED.findall(question) or _tickers(question, spec)) if is_only else []
    if schema.get("type") in ("integer", "number"):
        return [json.loads(text) for text in dict.fromkeys(found) if re.fullmatch(r"-?(0|[1-9]\d{0,15})(\.\d+)?", text)]
    if schema.get("type") == "boolean":
        return [text.lower() == "true" for text in found if text.lower() in ("true", "false")]
    return list(dict.fromkeys(found))


def _tickers(question: str, spec: ToolSpec) -> list[str]:
    """Words in capitals. One that is also a term, such as EPS or COST, counts only after "for" and if it is alone."""
    own = _words(spec.title or "") | _TOOL_WORDS
    found = [each for each in _TICKER.finditer(question) if stem(each[0].lower()) not in own]
    certain = [each[0] for each in found if proper_names(each[0]) and each[0] not in ("FY", "TTM", "GAAP", "EUR")]
    return certain or [each[0] for each in found if question.endswith(("for ", "ticker ", "symbol "), 0, each.start())]


def _words(text: str) -> frozenset[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text)
    return frozenset(stem(word) for word in re.findall(r"[^\W_]+", spaced.lower()))
