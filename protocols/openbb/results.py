"""A chat's function results -> the materials that still count, and the exchanges of the current question."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from gateway.domain.calls import ClientCall, Exchange, FetchWidgets, LookUpOptions, RunTool
from gateway.domain.material import Material, Missing
from gateway.domain.source import Arguments, Match, Origin, WidgetId
from protocols.openbb.calls import read_call
from protocols.openbb.fields import Json, array, mapping, objects, text
from protocols.openbb.payloads import Item, options_reply, tool_payloads, widget_items
from protocols.openbb.state import State
from protocols.openbb.widgets import Widgets

UPLOADS = "OpenBB Hub"


@dataclass(frozen=True, slots=True)
class Provenance:
    """What a chip needs to know of a result beyond its origin."""

    # The same for every material of one slot.
    slot: str
    # The citations that the backend supplied with the result.
    extra_citations: tuple[Json, ...] = ()
    # For a file of a multi-file viewer, the arguments that open this file alone.
    viewer_arguments: Arguments | None = None


class Results:
    """Workspace sends every result of a chat again with each request. Only the newest of a kind is read."""

    def __init__(self, messages: list[Json], asked: int, widgets: Widgets) -> None:
        self.materials: list[Material] = []
        self.exchanges: list[Exchange] = []
        self.provenance: dict[str, Provenance] = {}
        self._widgets = widgets
        self._seen: set[str] = set()
        for index in reversed(range(len(messages))):
            if messages[index]["role"] == "tool" and (call := read_call(messages[index])):
                self._add(call, messages[index], str(index), earlier=index < asked)

    def _add(self, call: ClientCall, message: Json, position: str, *, earlier: bool) -> None:
        state = State.model_validate(mapping(message, "extra_state"))
        materials: list[Material] = []
        reply = ""
        match call:
            case FetchWidgets():
                materials = list(self._widget_materials(call, message, state, position, earlier))
            case RunTool() if self._is_newest(call.server_id, call.name, call.arguments) or not earlier:
                slot = _slot(message, 0)
                origin = Origin("tool", call.name, params=call.arguments, match=_match(slot), read_at=state.at)
                for count, payload in enumerate(tool_payloads(slot)):
                    materials.append(Material(f"{call.name}:{position}.{count}", origin, payload, earlier))
                    self.provenance[materials[-1].id] = Provenance(position)
            case LookUpOptions() if not earlier:
                reply = options_reply(_slot(message, 0))
        self.materials[:0] = (each for each in materials if not (earlier and isinstance(each.payload, Missing)))
        if not earlier:
            self.exchanges.insert(0, Exchange(call, tuple(material.id for material in materials), reply))

    def _widget_materials(
        self, call: FetchWidgets, message: Json, state: State, position: str, earlier: bool
    ) -> Iterator[Material]:
        for index, (identity, arguments) in enumerate(call.widgets):
            newest = self._is_newest(identity.backend, identity.widget_id, arguments)
            on_screen = state.on_screen[index] if index < len(state.on_screen) else 0
            if earlier and (not newest or self._is_stale(identity, arguments, on_screen)):
                continue
            widget = self._widgets.find(identity)
            selector = widget and self._widgets.file_selector(widget)
            slot, slot_id = _slot(message, index), f"{position}.{index}"
            items = widget_items(slot)
            origin = Origin(
                kind="file" if identity.backend == UPLOADS else "widget",
                name=widget.name if widget else items[0].filename or identity.widget_id or "Widget",
                description=widget.description if widget else "",
                params=arguments,
                widget=identity,
                read_at=state.at,
            )
            for count, item in enumerate(items):
                filename, viewer_arguments = item.filename, None
                if selector and (file := _selected_file(arguments.get(selector), items, count)):
                    filename, viewer_arguments = filename or _basename(file), {**arguments, selector: [file]}
                # An attachment is named after its file already.
                filename = None if filename == origin.name else filename
                material_id = f"{identity.widget_id}:{slot_id}.{count}"
                self.provenance[material_id] = Provenance(
                    slot_id, tuple(objects(slot, "extra_citations")), viewer_arguments
                )
                yield Material(
                    material_id, replace(origin, filename=filename, citable=item.citable), item.payload, earlier
                )

    def _is_newest(self, owner: str, name: str, arguments: Arguments) -> bool:
        key = json.dumps([owner, name, arguments], sort_keys=True)
        newest = key not in self._seen
        self._seen.add(key)
        return newest

    def _is_stale(self, identity: WidgetId, arguments: Arguments, on_screen: float | None) -> bool:
        """Whether a result was what a widget showed on screen, and the widget now shows something else."""
        widget = self._widgets.find(identity)
        if widget is None or widget.tier == "catalogue" or on_screen is None:
            return False
        if arguments != widget.arguments:
            return widget.tier == "pinned" and identity == widget.id
        return 0 < on_screen < self._widgets.last_updated(widget)


def _slot(message: Json, index: int) -> Json:
    slots = array(message, "data")
    return slots[index] if index < len(slots) and isinstance(slots[index], dict) else {}


def _match(slot: Json) -> Match | None:
    """The widget that Workspace matched to a tool."""
    for citation in objects(slot, "extra_citations"):
        info = mapping(citation, "source_info")
        if widget_id := text(info, "widget_id"):
            widget = WidgetId(text(info, "origin"), widget_id, text(info, "uuid") or None)
            return Match(widget, text(info, "name") or widget_id, text(info, "description"))
    return None


def _selected_file(selection: Any, items: list[Item], index: int) -> Any:
    """The option value behind a viewer's item. A backend names its files freely, and unloaded ones are left out."""
    values = selection if isinstance(selection, list) else [selection]
    filename = items[index].filename
    named = [value for value in values if filename in (value, _basename(value))]
    if filename and len(named) == 1:
        return named[0]
    return values[index] if len(values) == len(items) else filename


def _basename(value: Any) -> str:
    return str(value).partition("?")[0].rpartition("/")[2]
