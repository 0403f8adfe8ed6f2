"""A client that keeps to the rules of OpenBB Workspace's front end, with a fake backend behind its widgets.

    revenue = Widget("Quarterly Revenue", [{"quarter": "2025-Q2", "revenue_musd": 412.5}], params={"symbol": "QLMR"})
    workspace = Workspace(service_url, pinned=[revenue, attachment("report.pdf", pdf_bytes)])
    answer = await workspace.ask("What was revenue in Q2?")       # the chat goes on with the next ask
    answer.text        # what the user reads, without chips
    answer.chips       # each with .name, .info (source_info), .details, .boxes, .words (the whole card) and .after
    answer.statuses    # (eventType, message)
    answer.calls, answer.artifacts, answer.messages, answer.events

A widget's data is records or other JSON, a string (Markdown), a `Slot` (sent as it is), or a function from the
arguments to one of these. `await workspace.send(body)` posts one body, such as a fixture, and makes no round trip.
Whatever would fail a turn in Workspace, or lose part of it, raises AssertionError.
"""

import base64
import io
import json
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import aiohttp

AGENT_ID = "citation-gateway"
# The text of each request fixture, by its number. Point their links at loopback before sending one.
FIXTURES = {path.name[:2]: path.read_text() for path in (Path(__file__).parents[1] / "fixtures/workspace").iterdir()}
MAX_ROUNDS = 30
CALL_FIELDS = {
    "get_widget_data": {"data_sources"},
    "get_params_options": {"param_options_queries"},
    "execute_agent_tool": {"server_id", "tool_name", "parameters"},
}
TAG = re.compile(r'<(citation|artifact) className="([^"]*)"/>')
CLOSED_ROW = re.compile(r"^\|.*\| *\n?\Z", re.MULTILINE)


class Slot(dict):
    """One entry of a result's `data`, such as Slot(error_type="gateway_error", content="HTTP 503")."""


@dataclass
class Widget:
    name: str
    data: Any
    # Each parameter's value on screen, and any further fields of its description.
    params: dict = field(default_factory=dict)
    param_fields: dict = field(default_factory=dict)
    # For each parameter whose options can be looked up: a function from the lookup's arguments to the values.
    lookups: dict[str, Callable] = field(default_factory=dict)
    description: str = ""
    origin: str = "Larkspur Research"
    widget_id: str = ""
    uuid: str | None = field(default_factory=lambda: str(uuid.uuid4()))
    last_updated: int = 1772445600000

    def __post_init__(self):
        self.widget_id = self.widget_id or self.name.lower().replace(" ", "_")

    def wire(self, on_dashboard=True):
        params = [
            {"name": name, "type": "text", "description": "", "default_value": None, "options": []}
            | {"current_value" if on_dashboard else "default_value": value, "get_options": name in self.lookups}
            | self.param_fields.get(name, {})
            for name, value in self.params.items()
        ]
        entry = {"origin": self.origin, "widget_id": self.widget_id, "name": self.name, "params": params}
        placed = {"uuid": self.uuid, "metadata": {"lastUpdated": self.last_updated}}
        return (
            entry | {"description": self.description, "metadata": {}} | (placed if on_dashboard and self.uuid else {})
        )

    def fetch(self, arguments):
        data = self.data(arguments) if callable(self.data) else self.data
        if isinstance(data, Slot):
            return data
        if isinstance(data, str):
            item = {"content": data, "data_format": {"data_type": "object", "parse_as": "text"}}
            return {"items": [item], "extra_citations": []}
        return {"items": [{"content": json.dumps(data)}]} if data else {"items": [], "extra_citations": []}


def file_item(filename, data):
    """An item of a Slot: bytes go inline, and a string is a link."""
    place = {"url": data} if isinstance(data, str) else {"content": base64.b64encode(data).decode()}
    return place | {"data_format": {"data_type": filename.rpartition(".")[2], "filename": filename}}


def attachment(filename, data):
    slot = Slot(items=[file_item(filename, data)], extra_citations=[])
    return Widget(filename, slot, origin="OpenBB Hub", widget_id=f"file-{uuid.uuid4()}", uuid=None)


@dataclass
class McpTool:
    """A tool of the user's own MCP server. `run` takes the arguments and gives JSON or text, or raises."""

    server: str
    tool_id: str
    run: Callable
    schema: dict = field(default_factory=lambda: {"type": "object", "properties": {"ticker": {"type": "string"}}})
    description: str = ""
    matches: Widget | None = None

    def wire(self):
        return {
            "server_id": "1772440000000",
            "name": f"{self.server}_{self.tool_id}",
            "description": self.description,
            "url": "https://mcp.example/mcp",
            "input_schema": self.schema,
        }

    def call(self, arguments):
        try:
            result = self.run(arguments)
            content = [result if isinstance(result, str) else json.dumps(result)]
        except Exception as error:
            content = {"content": [{"type": "text", "text": str(error)}], "isError": True}
        citations = []
        if widget := self.matches:
            info = {"type": "widget", "name": widget.name, "origin": widget.origin, "widget_id": widget.widget_id}
            info |= {"description": widget.description, "metadata": {"matching": True, "input_args": arguments}}
            citations.append({"source_info": info, "details": [{k.title(): v for k, v in arguments.items()}]})
        return {"items": [{"content": json.dumps(content, indent=2)}], "extra_citations": citations}


@dataclass
class Chip:
    citation: dict
    # The text of its message up to the chip.
    after: str

    @property
    def info(self):
        return self.citation["source_info"]

    @property
    def name(self):
        return self.info["name"] + ("*" if self.info.get("metadata", {}).get("matching") else "")

    @property
    def details(self):
        return self.citation.get("details", [])

    @property
    def boxes(self):
        return [box for boxes in self.citation.get("quote_bounding_boxes", []) for box in boxes]

    @property
    def words(self):
        return "\n".join(f"{key}: {value}" for table in self.details for key, value in table.items())


@dataclass
class Answer:
    # Each message's Markdown, with Workspace's tags for chips and artifacts.
    messages: list[str] = field(default_factory=list)
    chips: list[Chip] = field(default_factory=list)
    statuses: list[tuple[str, str]] = field(default_factory=list)
    artifacts: list[dict] = field(default_factory=list)
    calls: list[dict] = field(default_factory=list)
    # (name, data) of every event; a comment is (":", its text).
    events: list[tuple[str, Any]] = field(default_factory=list)

    @property
    def text(self):
        return "\n\n".join(TAG.sub("", message) for message in self.messages)

    @property
    def warnings(self):
        return [message for level, message in self.statuses if level != "INFO"]


def parse_events(stream: bytes):
    *blocks, rest = re.split(r"\r\n\r\n|\r\r|\n\n", stream.decode())
    assert not rest, "an event without its closing blank line is lost"
    for block in blocks:
        assert not re.search("[\u2028\u2029]", block), "a raw line separator cuts the data short"
        fields = [line.partition(":")[::2] for line in re.split(r"\r\n|\r|\n", block)]
        yield from ((":", value.strip()) for name, value in fields if not name)
        if data := [value for name, value in fields if name == "data"]:
            [event] = [value.strip() for name, value in fields if name == "event"]
            yield event, json.loads("\n".join(data), parse_constant=_not_json)


def _not_json(constant):
    raise AssertionError(f"{constant} is not JSON")


def _parses_as_json(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


class Workspace:
    """One chat. Its lists and `options` may be changed between questions."""

    def __init__(self, url, *, pinned=(), dashboard=(), catalogue=(), tools=(), options=None, headers=None, ssl=True):
        self.url, self.ssl = url, ssl
        self.pinned, self.dashboard, self.catalogue = list(pinned), list(dashboard), list(catalogue)
        self.tools = list(tools)
        self.options = options or {}
        self.headers = {"X-Trace-Id": str(uuid.uuid4()), **(headers or {})}
        self.messages = []
        self.artifacts = []
        # The body of every request so far.
        self.posted = []
        self._buffer = ""
        self._mcp_citations = []

    async def ask(self, question, *, agent_id=None):
        """With `agent_id`, the question is a task that this other agent hands over."""
        self.messages.append(
            {"content": question} | ({"role": "ai", "agent_id": agent_id} if agent_id else {"role": "human"})
        )
        answer = Answer()
        new_question = {"urls": re.findall(r"https?://\S*[\w/]", question)[:4], "timezone": "Europe/Lisbon"}
        call = await self._post(self.body() | new_question, answer)
        while call:
            assert len(answer.calls) <= MAX_ROUNDS, "Workspace has no limit on rounds, so this would never end"
            self._run(call)
            call = await self._post(self.body(), answer)
        return answer

    async def send(self, body):
        answer = Answer()
        await self._post(body, answer)
        return answer

    def body(self):
        context = [
            {key: artifact[key] for key in ("uuid", "name", "description")}
            | {
                "data": {
                    "items": [{"content": json.dumps(artifact["content"]), "data_format": {"data_type": "object"}}]
                }
            }
            for artifact in self.artifacts
        ]
        widgets = {
            "primary": [widget.wire() for widget in self.pinned],
            "secondary": [widget.wire() for widget in self.dashboard],
            "extra": [widget.wire(on_dashboard=False) for widget in self.catalogue],
        }
        tools = [tool.wire() for tool in self.tools]
        request = {"widgets": widgets, "context": context, "tools": tools, "workspace_options": self.options}
        return request | {"messages": list(self.messages)}

    async def _post(self, body, answer):
        """Shows one response, and gives the function call that it ends with, if any."""
        self.posted.append(body)
        data = aiohttp.BytesIOPayload(
            io.BytesIO(body if isinstance(body, bytes) else json.dumps(body).encode()), content_type="application/json"
        )
        async with (
            aiohttp.ClientSession(headers=self.headers) as session,
            session.post(f"{self.url}/v1/query", data=data, ssl=self.ssl) as response,
        ):
            assert response.status == 200, f"Workspace shows only a generic error for HTTP {response.status}"
            assert response.content_type == "text/event-stream"
            events = list(parse_events(await response.read()))
        answer.events += events
        call = None
        for name, data in events:
            assert call is None or name == ":", "a function call must be the last event"
            call = self._show(name, data, answer) or call
        if call is None and self._buffer:
            self._cite(self._mcp_citations, answer)
        if call is None:
            self._mcp_citations = []
        self._end_message(answer)
        return call

    def _show(self, name, data, answer):
        match name:
            case "copilotMessageChunk":
                assert data["delta"] or self._buffer, "an empty first delta leaves an empty message"
                self._buffer += data["delta"]
            case "copilotCitationCollection":
                self._cite(data["citations"], answer)
            case "copilotMessageArtifact":
                assert all(data["name"] != each["name"] for each in self.artifacts), "artifacts are found by name"
                self.artifacts.append(data)
                answer.artifacts.append(data)
                self._buffer += f'<artifact className="{data["name"]}"/>'
            case "copilotStatusUpdate":
                self._end_message(answer)
                answer.statuses.append((data["eventType"], data["message"]))
                results = [index for index, message in enumerate(self.messages) if message["role"] == "tool"]
                if data["eventType"] == "ERROR" and results:
                    del self.messages[results[-1] - 1 : results[-1] + 1]
            case "copilotFunctionCall":
                assert CALL_FIELDS[data["function"]] <= data["input_arguments"].keys()
                answer.calls.append(data)
                return data
        return None

    def _cite(self, citations, answer):
        for citation in citations:
            chip = Chip({"id": str(uuid.uuid4())} | citation, TAG.sub("", self._buffer))
            assert chip.info["type"] in ("widget", "web", "direct retrieval", "artifact", "file")
            assert chip.info["name"]
            assert all(chip.citation["id"] != each.citation["id"] for each in answer.chips), "one id, one card"
            assert not CLOSED_ROW.search(self._buffer), "a chip vanishes after a row's closing pipe"
            answer.chips.append(chip)
            self._buffer += f'<citation className="{chip.citation["id"]}"/>'

    def _end_message(self, answer):
        message, self._buffer = self._buffer, ""
        if message:
            assert not _parses_as_json(message), "Workspace deletes a message that parses as JSON"
            known = {chip.citation["id"] for chip in answer.chips} | {each["name"] for each in self.artifacts}
            assert all(name in known for _, name in TAG.findall(message)), "a forged tag"
            answer.messages.append(message)
            marked = TAG.sub(r"<|start_\1_id|>\2<|end_\1_id|>", message)
            self.messages.append({"role": "ai", "content": marked, "agent_id": AGENT_ID})

    def _run(self, call):
        arguments = call["input_arguments"]
        match call["function"]:
            case "get_widget_data":
                data = [self._fetch(source) for source in arguments["data_sources"]]
            case "get_params_options":
                data = [self._options(query) for query in arguments["param_options_queries"]]
            case _:
                [tool] = [tool for tool in self.tools if tool.wire()["name"] == arguments["tool_name"]]
                data = [tool.call(arguments["parameters"])]
                self._mcp_citations += data[0]["extra_citations"]
        if call.get("extra_state") or call["function"] != "get_widget_data":
            spec = {"function": call["function"], "input_arguments": arguments}
            self.messages.append({"role": "ai", "content": json.dumps(spec)})
            self.messages.append({"role": "tool", **spec, "data": data, "extra_state": call.get("extra_state")})

    def _find(self, source):
        widgets = [*self.pinned, *self.dashboard, *self.catalogue]
        named = [each for each in widgets if (each.origin, each.widget_id) == (source["origin"], source["id"])]
        return next((each for each in named if each.uuid == source.get("widget_uuid")), named[0] if named else None)

    def _fetch(self, source):
        assert None not in source["input_args"].values(), "a null differs from the value on screen"
        widget = self._find(source)
        return widget.fetch(source["input_args"]) if widget else Slot(error_type="not_found", content="No such widget.")

    def _options(self, query):
        values = self._find(query).lookups[query["param"]](query["options_endpoint_input_args"])
        options = [{"label": str(value), "value": value} for value in values]
        return {"items": [{"content": json.dumps({"param_options": [{"param": query["param"], "options": options}]})}]}
