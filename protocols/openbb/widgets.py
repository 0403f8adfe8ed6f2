"""The widgets that a request offers, read one by one so that an odd one spoils nothing else."""

from typing import Literal

from gateway.domain.calls import Param, Widget
from gateway.domain.source import WidgetId
from protocols.openbb.fields import Json, array, mapping, number, objects, strings, text

Tier = Literal["pinned", "dashboard", "catalogue"]
TIERS: dict[str, Tier] = {"primary": "pinned", "secondary": "dashboard", "extra": "catalogue"}


class Widgets:
    """Each widget once, in its nearest tier. Copies of a widget on a dashboard stay apart by their uuids."""

    def __init__(self, tiers: Json) -> None:
        self._entries: dict[WidgetId, tuple[Widget, Json]] = {}
        self._by_name: dict[tuple[str, str], Widget] = {}
        for key, tier in TIERS.items():
            for entry in objects(tiers, key):
                self._add(entry, tier)
        self.all = tuple(widget for widget, _ in self._entries.values())

    def find(self, wanted: WidgetId) -> Widget | None:
        if wanted in self._entries:
            return self._entries[wanted][0]
        return self._by_name.get((wanted.backend, wanted.widget_id))

    def last_updated(self, widget: Widget) -> float:
        return number(mapping(self._entries[widget.id][1], "metadata"), "lastUpdated") or 0

    def file_selector(self, widget: Widget) -> str | None:
        """The parameter that picks the files of a multi-file viewer."""
        params = objects(self._entries[widget.id][1], "params")
        return next((text(param, "name") for param in params if param.get("split_param_on_citation") is True), None)

    def _add(self, entry: Json, tier: Tier) -> None:
        identity = WidgetId(text(entry, "origin"), text(entry, "widget_id"), text(entry, "uuid") or None)
        name = (identity.backend, identity.widget_id)
        if not identity.widget_id or identity in self._entries or (tier == "catalogue" and name in self._by_name):
            return
        params = {param.name: param for param in map(_param, objects(entry, "params")) if param.name}
        widget = Widget(
            id=identity,
            name=text(entry, "name") or identity.widget_id,
            tier=tier,
            description=text(entry, "description"),
            category=" / ".join(filter(None, (text(entry, "category"), text(entry, "sub_category")))),
            columns=strings(entry, "columns"),
            params=tuple(param for param in params.values() if param.type != "button"),
        )
        self._entries[identity] = widget, entry
        self._by_name.setdefault(name, widget)


def _param(entry: Json) -> Param:
    current, options, needs = entry.get("current_value"), array(entry, "options"), array(entry, "options_params")
    return Param(
        name=text(entry, "name"),
        type=text(entry, "type") or "text",
        description=text(entry, "description"),
        value=entry.get("default_value") if current is None else current,
        options=tuple(map(str, options)),
        has_lookup=entry.get("get_options") is True,
        lookup_needs=tuple(map(_need, needs)),
        multiple=entry.get("multi_select") is True,
    )


def _need(entry: object) -> tuple[str, str]:
    return (text(entry, "name"), text(entry, "inherit_value_from")) if isinstance(entry, dict) else ("", "")
