"""The calls that Workspace runs for the gateway, to and from the wire."""

from gateway.domain.calls import ClientCall, FetchWidgets, LookUpOptions, RunTool
from gateway.domain.source import WidgetId
from protocols.openbb.fields import Json, mapping, objects, text


def write_call(call: ClientCall) -> Json:
    arguments: Json
    match call:
        case FetchWidgets(widgets):
            sources = [
                {
                    **({"widget_uuid": widget.uuid} if widget.uuid else {}),
                    "origin": widget.backend,
                    "id": widget.widget_id,
                    # Workspace takes an explicit null for a value that differs from the one on screen.
                    "input_args": {name: value for name, value in input_args.items() if value is not None},
                }
                for widget, input_args in widgets
            ]
            function, arguments = "get_widget_data", {"data_sources": sources}
        case LookUpOptions(widget, param, needs):
            query = {
                "origin": widget.backend,
                "id": widget.widget_id,
                "param": param,
                "options_endpoint_input_args": dict(needs),
            }
            function, arguments = "get_params_options", {"param_options_queries": [query]}
        case RunTool(server_id, name, parameters):
            function = "execute_agent_tool"
            arguments = {"server_id": server_id, "tool_name": name, "parameters": dict(parameters)}
    return {"function": function, "input_arguments": arguments}


def read_call(message: Json) -> ClientCall | None:
    """The call that a tool message answers; None for a kind that only other agents make."""
    arguments = mapping(message, "input_arguments")
    match message.get("function"):
        case "get_widget_data" | "get_extra_widget_data":
            sources = arguments.get("data_sources")
            # Position is the only link between a source and its result, so a gap spoils the whole call.
            if sources and objects(arguments, "data_sources") == sources:
                return FetchWidgets(tuple((_widget(source), mapping(source, "input_args")) for source in sources))
        case "get_params_options" if queries := objects(arguments, "param_options_queries"):
            query = queries[0]
            return LookUpOptions(_widget(query), text(query, "param"), mapping(query, "options_endpoint_input_args"))
        case "execute_agent_tool" if name := text(arguments, "tool_name"):
            return RunTool(text(arguments, "server_id"), name, mapping(arguments, "parameters"))
    return None


def _widget(source: Json) -> WidgetId:
    return WidgetId(text(source, "origin"), text(source, "id"), text(source, "widget_uuid") or None)
