"""The home page, the evidence pages and their assets."""

from starlette.routing import BaseRoute

from gateway.settings import Settings
from gateway.storage.evidence import EvidenceStore


def routes(settings: Settings, evidence: EvidenceStore, model_name: str) -> list[BaseRoute]:
    return []
