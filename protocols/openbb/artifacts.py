"""Tables and charts as Workspace's artifacts."""

import secrets
from collections.abc import Iterable

from openbb_ai.models import ClientArtifact

from gateway.domain.events import Artifact
from gateway.rendering import shorten
from protocols.openbb.fields import Json


def client_artifact(artifact: Artifact) -> ClientArtifact:
    columns = _distinct(artifact.columns)
    fields: Json = {
        "type": "table",
        # Workspace finds an artifact by its name alone, and a chip's label leaves out the last six characters.
        "name": f"{_plain(artifact.title) or artifact.kind}_{secrets.token_hex(3)[:5]}",
        "description": artifact.description,
        "content": [dict(zip(columns, row, strict=True)) for row in artifact.rows],
    }
    if artifact.kind == "pie":
        axes: Json = {"calloutLabelKey": columns[0], "angleKey": columns[1]}
    else:
        axes = {"xKey": columns[0], "yKey": columns[1:]}
    if artifact.kind != "table":
        fields |= {"type": "chart", "chart_params": {"chartType": artifact.kind, **axes}}
    return ClientArtifact.model_validate(fields)


def _plain(title: str) -> str:
    """Workspace writes the name into a tag's attribute."""
    return "_".join("".join(letter if letter.isalnum() else " " for letter in shorten(title, 60)).split())


def _distinct(columns: Iterable[str]) -> list[str]:
    keys: list[str] = []
    for column in columns:
        key = column or "column"
        while key in keys:
            key = f"{key} ({len(keys) + 1})"
        keys.append(key)
    return keys
