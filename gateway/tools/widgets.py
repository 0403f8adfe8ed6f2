"""The client's widgets: which to read before the model is asked, and the tools with which it picks others."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from gateway.domain.calls import FetchWidgets, LookUpOptions, Param, ToolSpec, Widget
from gateway.domain.errors import ToolError
from gateway.domain.question import Question
from gateway.domain.source import Arguments, Origin, WidgetId
from gateway.gathering.gathered import Gathered
from gateway.rendering import arguments_in_words, shorten
from gateway.threads import compute
from gateway.tools.tool import Result, Tool

FETCH, OPTIONS, SEARCH = "get_widget_data", "get_parameter_options", "search_widgets"
# How many widgets the model is told of at the start, and how many a search gives.
LISTED, FOUND = 20, 8
# How many are read for a model that cannot choose.
CHOSEN = 3
_WIDGET = {"type": "string", "description": "The widget's id, as listed."}
_ARGUMENTS = {"type": "object", "description": "Parameter values by name. Those left out keep their listed values."}


async def needed_widgets(question: Question, at_hand: Iterable[Origin], *, choose: bool) -> list[Widget]:
    """The pinned widgets that are not at hand. With `choose` and none pinned, those that fit the question best."""
    if any(isinstance(exchange.call, FetchWidgets) for exchange in question.exchanges):
        return []
    wanted = [widget for widget in question.widgets if widget.tier == "pinned"]
    if choose and not wanted and not question.exchanges:
        ready = [
            each for each in question.widgets if each.tier == "dashboard" or len(each.arguments) == len(each.params)
        ]
        wanted = await _search(ready, question.draft if isinstance(question.draft, str) else question.text, CHOSEN)
        if not (wanted or question.materials or question.client_tools):
            wanted = [widget for widget in ready if widget.tier == "dashboard"][:CHOSEN]
    read = [(_key(origin.widget), origin.params) for origin in at_hand if origin.widget]
    return [widget for widget in wanted if (_key(widget.id), widget.arguments) not in read]


class Catalogue:
    def __init__(self, question: Question, gathered: Gathered) -> None:
        self._question = question
        self._gathered = gathered

    def tools(self) -> list[Tool]:
        widgets = self._question.widgets
        if all(widget.tier == "pinned" and not widget.params for widget in widgets):
            return []
        fetch = "Read a widget's data. Use it for a widget that is not among the sources, or for other arguments."
        tools = [Tool(ToolSpec(FETCH, fetch, _schema(widget=_WIDGET, arguments=_ARGUMENTS)), self._fetch)]
        if any(param.has_lookup or param.options for widget in widgets for param in widget.params):
            schema = _schema(widget=_WIDGET, parameter={"type": "string"}, arguments=_ARGUMENTS)
            tools.append(Tool(ToolSpec(OPTIONS, "List the values of a widget's parameter.", schema), self._options))
        if len(widgets) > LISTED:
            search = f"Find widgets among the {len(widgets)} on offer, by words for the data that you need."
            tools.append(Tool(ToolSpec(SEARCH, search, _schema(query={"type": "string"})), self._search))
        return tools

    async def overview(self) -> str:
        widgets = listed = list(self._question.widgets)
        if len(widgets) > LISTED:
            pinned = [widget for widget in widgets if widget.tier == "pinned"]
            dashboard = [widget for widget in widgets if widget.tier == "dashboard"]
            found = await _search(widgets, self._question.text, FOUND)
            listed = list({id(widget): widget for widget in (*pinned, *found, *dashboard)}.values())[:LISTED]
        return f"Widgets that {FETCH} can read:\n{self._describe(listed)}"

    def name(self, wanted: WidgetId) -> str:
        return next(widget.name for widget in self._question.widgets if _key(widget.id) == _key(wanted))

    async def _search(self, arguments: Arguments) -> Result:
        found = await _search(self._question.widgets, arguments["query"], FOUND)
        return Result(self._describe(found) or "No widget matches those words.")

    async def _fetch(self, arguments: Arguments) -> Result | FetchWidgets:
        copies = self._copies(arguments["widget"])
        # Models often write a parameter beside `widget`.
        beside = {name: value for name, value in arguments.items() if name not in ("widget", "arguments")}
        values = _values(copies[0], beside | arguments.get("arguments", {}))
        widget = next((copy for copy in copies if copy.arguments == values), copies[0])
        for material in self._question.materials:
            origin = material.origin
            if origin.widget and (_key(origin.widget), origin.params) == (_key(widget.id), values):
                if material.id not in self._gathered.failures:
                    return Result(f"{widget.name} with these arguments is already among the sources.")
                if not material.earlier:
                    raise ToolError(self._gathered.failures[material.id])
        return FetchWidgets(((widget.id, values),))

    async def _options(self, arguments: Arguments) -> Result | LookUpOptions:
        widget = self._copies(arguments["widget"])[0]
        param = _param(widget, arguments["parameter"])
        if not param.has_lookup:
            return Result(shorten(", ".join(param.options), 4000) or f"{param.name} takes any {param.type}.")
        values = _values(widget, arguments.get("arguments", {}))
        needs = {sent: values[taken] for sent, taken in param.lookup_needs if taken in values}
        return LookUpOptions(widget.id, param.name, needs)

    @cached_property
    def _backends(self) -> dict[str, set[str]]:
        backends: dict[str, set[str]] = {}
        for widget in self._question.widgets:
            backends.setdefault(widget.id.widget_id, set()).add(widget.id.backend)
        return backends

    def _reference(self, widget: Widget) -> str:
        backend, widget_id = _key(widget.id)
        return widget_id if len(self._backends[widget_id]) == 1 else f"{backend}/{widget_id}"

    def _copies(self, reference: str) -> list[Widget]:
        widgets = self._question.widgets
        copies = [widget for widget in widgets if self._reference(widget) == reference]
        if copies := copies or [widget for widget in widgets if reference.lower() in _other_names(widget)]:
            return sorted(copies, key=lambda widget: ("pinned", "dashboard", "catalogue").index(widget.tier))
        ids = dict.fromkeys(map(self._reference, widgets[:LISTED]))
        raise ToolError(f"There is no widget with that id. Ids on offer include: {shorten(', '.join(ids), 1000)}")

    def _describe(self, widgets: Sequence[Widget]) -> str:
        return "\n".join(
            f"- {self._reference(widget)} ({widget.tier}): {shorten(f'{widget.name}. {widget.description}', 200)}"
            + (f" Columns: {shorten(', '.join(widget.columns), 150)}." if widget.columns else "")
            + (f" Parameters: {shorten('; '.join(map(_describe_param, widget.params)), 500)}" if widget.params else "")
            for widget in widgets
        )


async def _search(widgets: Sequence[Widget], query: str, limit: int) -> list[Widget]:
    def best() -> list[int]:
        from gateway.sources.selection.index import Index, keywords

        texts = [
            " ".join((each.name, each.name, each.id.widget_id, each.description, each.category, *each.columns))
            for each in widgets
        ]
        scores = Index(texts).scores(keywords(query))
        return sorted(scores, key=lambda index: (-scores[index], index))[:limit]

    return [widgets[index] for index in await compute(best)] if widgets else []


def _other_names(widget: Widget) -> tuple[str, ...]:
    return widget.name.lower(), "/".join(_key(widget.id)).lower()


def _describe_param(param: Param) -> str:
    value = f"{param.name}: unset" if param.value is None else arguments_in_words({param.name: param.value})
    options = "options to look up" if param.has_lookup else shorten("|".join(param.options), 80)
    facts = (param.type, "several" if param.multiple else "", shorten(param.description, 60), options)
    return f"{value} ({', '.join(filter(None, facts))})"


def _param(widget: Widget, name: str) -> Param:
    for param in widget.params:
        if param.name == name:
            return param
    names = ", ".join(param.name for param in widget.params) or "none"
    raise ToolError(f"{widget.name} has no parameter {shorten(name, 40)}. Its parameters are: {names}.")


def _values(widget: Widget, given: Arguments) -> Arguments:
    return widget.arguments | {_param(widget, name).name: value for name, value in given.items() if value is not None}


def _key(widget: WidgetId) -> tuple[str, str]:
    return widget.backend, widget.widget_id


def _schema(**properties: dict[str, str]) -> dict[str, object]:
    return {
        "type": "object",
        "properties": properties,
        "required": [name for name in properties if name != "arguments"],
    }
