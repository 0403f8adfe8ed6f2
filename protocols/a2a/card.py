"""The agent card. It depends on the configuration and the address alone, so every replica serves the same one.

It has the fields of A2A 0.3 and those of 1.0, and a client of either passes over the other's.
"""

from importlib.metadata import version
from typing import Any

from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentExtension,
    AgentSkill,
    HTTPAuthSecurityScheme,
    SecurityScheme,
)

from gateway.settings import Settings
from protocols.a2a.dialects import CLAIMS
from protocols.a2a.extensions import declared

RPC_PATH = "/a2a"
PROTOCOL_VERSION = "0.3.0"
# The one to prefer comes first.
INTERFACE_VERSIONS = ("1.0", PROTOCOL_VERSION)

INPUT_MODES = [
    "text/plain",
    "text/markdown",
    "text/csv",
    "text/tab-separated-values",
    "text/html",
    "application/json",
    "application/pdf",
    "application/vnd.ms-excel",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation",
]
OUTPUT_MODES = ["text/plain", "text/markdown", "application/json"]

ANSWER = AgentSkill(
    id="answer",
    name="Answer from sources",
    description="Answers a question from the files, data and links sent with it, and cites and checks every claim.",
    tags=["citations", "documents", "tables", "finance"],
    examples=["How did operating margin change last year?", "Which segment grew fastest, and by how much?"],
)
CHECK = AgentSkill(
    id="check",
    name="Check a draft",
    description=(
        "Checks each claim of a draft against the sources sent with it, without asking a model. Start the text with "
        '/check, or set the message\'s metadata to {"skill": "check"}. The draft is the rest of the text, or the '
        "Word, PowerPoint, PDF or HTML file that it names."
    ),
    tags=["fact-checking", "citations", "audit"],
    examples=["/check Revenue grew 6.3% in the second quarter.", "/check note.docx"],
)
SECOND_LOOK = AgentSkill(
    id="second-look",
    name="Check a draft, with a second look",
    description=(
        "Checks a draft, and lets a model settle the doubts: it is sent the draft, without its figures, and the "
        'sources. Start the text with /second-look, or set the message\'s metadata to {"skill": "second-look"}.'
    ),
    tags=["fact-checking", "citations", "audit"],
    examples=["/second-look note.docx"],
)
CLAIMS_EXTENSION = AgentExtension(
    uri=CLAIMS, description="Each claim as soon as it is judged, with its verdict, its evidence and a link to both."
)


class Card:
    def __init__(self, settings: Settings) -> None:
        extensions = [*declared(settings.agentstack), CLAIMS_EXTENSION]
        self.extension_uris = frozenset(extension.uri for extension in extensions)
        card = AgentCard(
            name="Citation Gateway",
            description="Answers from your sources, and ties each claim to the cell, sentence or PDF box behind it.",
            version=version("citation-gateway"),
            protocol_version=PROTOCOL_VERSION,
            url=RPC_PATH,
            preferred_transport="JSONRPC",
            capabilities=AgentCapabilities(streaming=True, push_notifications=False, extensions=extensions),
            default_input_modes=INPUT_MODES,
            default_output_modes=OUTPUT_MODES,
            skills=[ANSWER, CHECK, SECOND_LOOK] if settings.looks_at_drafts else [ANSWER, CHECK],
        )
        if settings.authenticates:
            card.security_schemes = {"bearer": SecurityScheme(HTTPAuthSecurityScheme(scheme="bearer"))}
            card.security = [{"bearer": []}]
        self._fields = card.model_dump(mode="json", exclude_none=True)
        if settings.authenticates:
            self._fields["securitySchemes"]["bearer"]["httpAuthSecurityScheme"] = {"scheme": "bearer"}
            self._fields["securityRequirements"] = [{"schemes": {"bearer": {"list": []}}}]

    def at(self, base_url: str) -> dict[str, Any]:
        url = base_url + RPC_PATH
        interfaces = [
            {"url": url, "protocolBinding": "JSONRPC", "protocolVersion": each} for each in INTERFACE_VERSIONS
        ]
        return {**self._fields, "url": url, "supportedInterfaces": interfaces}
