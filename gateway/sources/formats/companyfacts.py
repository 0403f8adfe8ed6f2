"""The SEC's companyfacts and companyconcept JSON, as one long table.

Each filing repeats earlier periods under its own `fy` and `fp`, so those are left out, and a fact is kept once. A
restated value is another fact.
"""

from collections.abc import Iterator
from typing import Any

from gateway.domain.content import Cell, Content, Table
from gateway.sources import limits
from gateway.sources.formats.fiscal import fiscal_period
from gateway.sources.formats.pointers import Path, json_pointer

_KEYS = ("concept", "label", "unit", "start", "end", "val")


def company_facts(value: Any, digest: str) -> Content | None:
    """None if `value` is of another shape."""
    if not isinstance(value, dict) or not ({"cik", "entityName"} & value.keys()):
        return None
    pointers: dict[tuple[Cell, ...], tuple[str, ...]] = {}
    # Of the flows that were filed last, the one that ends last is of the filing's own period.
    latest, named = ("", ""), ""
    for path, name, concept in _concepts(value):
        label = concept.get("label") if isinstance(concept.get("label"), str) else None
        for unit, facts in _objects(concept, "units", list):
            base, series = json_pointer(path), json_pointer((*path, "units", unit))
            for index, fact in enumerate(facts):
                if not isinstance(fact, dict) or type(fact.get("val")) not in (int, float) or "end" not in fact:
                    return None
                row = (
                    name,
                    label,
                    unit,
                    str(fact["start"]) if fact.get("start") else None,
                    str(fact["end"]),
                    fact["val"],
                )
                if (
                    row[3]
                    and (dated := (str(fact.get("filed", fact.get("fy"))), str(fact["end"]))) > latest
                    and dated[1] <= str(fact.get("filed", dated[1]))
                ):
                    latest, named = dated, fiscal_period(fact.get("fp"), fact.get("fy"), fact["end"])
                if row not in pointers:
                    at = f"{series}/{index}"
                    pointers[row] = (base, f"{base}/label" if label else base, series, at, f"{at}/end", f"{at}/val")
        limits.check_cells(len(pointers) * len(_KEYS))
    if not pointers:
        return None
    title = str(value.get("entityName", ""))
    table = Table(list(pointers), _KEYS, _KEYS, title=title, pointers=list(pointers.values()))
    return Content(digest, tables=(table,), fiscal_period=named)


def _concepts(value: dict[str, Any]) -> Iterator[tuple[Path, str, dict[str, Any]]]:
    if isinstance(value.get("tag"), str):
        yield (), value["tag"], value
    for taxonomy, _ in _objects(value, "facts", dict):
        for name, concept in _objects(value["facts"], taxonomy, dict):
            yield ("facts", taxonomy, name), name, concept


def _objects(holder: dict[str, Any], key: str, kind: type) -> list[tuple[str, Any]]:
    """The entries of one kind in the object under `key`."""
    inner = holder.get(key)
    return [entry for entry in inner.items() if isinstance(entry[1], kind)] if isinstance(inner, dict) else []
