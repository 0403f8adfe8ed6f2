"""agents.json: how the gateway presents itself to Workspace."""

from gateway.settings import Settings
from protocols.openbb.fields import Json

AGENT_ID = "citation-gateway"
QUERY_PATH = "/v1/query"
CHECK_DRAFT = "check-draft"
SECOND_LOOK = "second-look"
EVIDENCE_LINK = "evidence-link"


def agents(settings: Settings) -> Json:
    features: Json = {
        "streaming": True,
        "widget-dashboard-select": True,
        "widget-dashboard-search": True,
        "widget-global-search": True,
        "file-upload": True,
        "mcp-tools": True,
        CHECK_DRAFT: _toggle(
            "Check my draft", "Check your message against the pinned widgets and files instead of answering it."
        ),
    }
    if settings.looks_at_drafts:
        features[SECOND_LOOK] = _toggle(
            "Second look at drafts", "Let a model settle a draft's doubts. It is sent the draft and the sources."
        )
    if settings.storage.evidence:
        features[EVIDENCE_LINK] = _toggle(
            "Evidence link",
            "Store the cited excerpts and end the answer with a link to them. Anyone with the link can read them.",
        )
    return {
        AGENT_ID: {
            "name": "Citation Gateway",
            "description": "Answers from your widgets and files, and checks every claim against its source.",
            # Workspace appends this to the address that the user typed, so it holds behind any proxy.
            "endpoints": {"query": QUERY_PATH},
            "features": features,
        }
    }


def _toggle(label: str, description: str) -> Json:
    return {"label": label, "type": "toggle", "default": False, "description": description}
