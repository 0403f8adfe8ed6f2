"""Judged claims -> Workspace's citation chips."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any
from uuid import UUID

from openbb_ai.models import Citation, CitationHighlightBoundingBox, ClientArtifact, SourceInfo
from pydantic import ValidationError

from gateway.domain.claim import Claim, Verdict
from gateway.domain.locator import OnPage
from gateway.domain.source import Arguments, Source, WidgetId
from gateway.rendering import cited, markdown_text
from protocols.openbb.cards import Cited, card
from protocols.openbb.fields import Json, mapping, objects, text
from protocols.openbb.results import Provenance


class ViewerCitation(Citation):
    """The card of a multi-file viewer shows none of `details` but file and page, so an artifact says the rest."""

    artifacts: list[ClientArtifact]


class Chips:
    """The chips of one answer. Each has a new id, since chips that share one all show the last one's card."""

    def __init__(self, provenance: Mapping[str, Provenance]) -> None:
        self._provenance = provenance
        self._used_slots: set[str] = set()

    def for_claims(self, claims: Iterable[Claim]) -> list[Citation]:
        """One chip for each source, then the backend's own citations of each result that is used for the first time."""
        by_source: dict[Source, list[Cited]] = {}
        extras: list[Citation] = []
        for claim in claims:
            for source, evidence in cited(claim).items():
                by_source.setdefault(source, []).append((claim, evidence))
            if claim.verdict is not Verdict.UNSUPPORTED and not claim.warns:
                extras += (
                    extra for each in claim.evidence if each.role != "conflict" for extra in self._extras(each.source)
                )
        return [self._chip(source, group) for source, group in by_source.items()] + extras

    def for_source(self, source: Source) -> list[Citation]:
        return [*([self._chip(source, ())] if source.origin.citable else []), *self._extras(source)]

    def _chip(self, source: Source, group: Sequence[Cited]) -> Citation:
        provenance = self._provenance.get(source.id)
        details = card(source.origin, group)
        fields: Json = {
            "source_info": _source_info(source, provenance),
            "details": details,
            "quote_bounding_boxes": list(_boxes(group)) or None,
        }
        if provenance is None or provenance.viewer_arguments is None:
            return Citation(**fields)
        lines = (f"**{key}:** {markdown_text(str(value))}" for table in details for key, value in table.items())
        words = ClientArtifact(type="text", name="Evidence", description="", content="\n".join(lines))
        return ViewerCitation(**fields, artifacts=[words])

    def _extras(self, source: Source) -> list[Citation]:
        provenance = self._provenance.get(source.id)
        if provenance is None or provenance.slot in self._used_slots:
            return []
        self._used_slots.add(provenance.slot)
        return [chip for citation in provenance.extra_citations if (chip := _extra(citation))]


def _source_info(source: Source, provenance: Provenance | None) -> SourceInfo:
    origin = source.origin
    if origin.match:
        # Workspace adds the starred chip by itself for a tool that it ran.
        starred = {} if provenance else {"matching": True}
        return _widget_info(origin.match.widget, origin.match.name, origin.match.description, origin.params, **starred)
    if origin.widget:
        arguments = (provenance and provenance.viewer_arguments) or origin.params
        return _widget_info(origin.widget, origin.name, origin.description, arguments)
    return SourceInfo(
        type=origin.kind if origin.kind in ("web", "artifact") else "direct retrieval",
        name=origin.name,
        description=origin.description or None,
        metadata={"input_args": dict(origin.params)} if origin.params else {},
    )


def _widget_info(widget: WidgetId, name: str, description: str, arguments: Arguments, **metadata: Any) -> SourceInfo:
    return SourceInfo(
        type="widget",
        origin=widget.backend,
        widget_id=widget.widget_id,
        uuid=_uuid(widget.uuid or ""),
        name=name,
        description=description or None,
        metadata={"input_args": dict(arguments), **({"widget_uuid": widget.uuid} if widget.uuid else {}), **metadata},
    )


def _uuid(value: str) -> UUID | None:
    """A widget inside an iframe has a uuid that is no UUID."""
    try:
        return UUID(value)
    except ValueError:
        return None


def _boxes(group: Sequence[Cited]) -> Iterator[list[CitationHighlightBoundingBox]]:
    for _, evidence in group:
        for each in evidence:
            if isinstance(at := each.locator, OnPage) and at.boxes:
                yield [
                    CitationHighlightBoundingBox(
                        text=each.quote, page=at.page, x0=box.x0, top=box.top, x1=box.x1, bottom=box.bottom
                    )
                    for box in at.boxes
                ]


def _extra(citation: Json) -> Citation | None:
    """A backend's citation, put into a shape that Workspace can show."""
    info = mapping(citation, "source_info")
    if not info or info.get("citable") is False:
        return None
    source_info = {
        "type": info["type"] if info.get("type") in ("widget", "web") else "direct retrieval",
        "name": text(info, "name") or text(info, "widget_id") or "Source",
        **{key: text(info, key) or None for key in ("origin", "widget_id", "description")},
        "uuid": _uuid(text(info, "uuid")),
        "metadata": mapping(info, "metadata"),
    }
    details = [dict(table) for table in objects(citation, "details") if _links_to_the_web(table)]
    try:
        return Citation.model_validate(
            {
                "source_info": source_info,
                "details": details,
                "quote_bounding_boxes": citation.get("quote_bounding_boxes"),
            }
        )
    except ValidationError:
        return Citation.model_validate({"source_info": source_info, "details": details})


def _links_to_the_web(table: Json) -> bool:
    """Workspace makes a hyperlink of any `link`, whatever its scheme."""
    return all(str(value).startswith(("http://", "https://")) for key, value in table.items() if key.lower() == "link")
