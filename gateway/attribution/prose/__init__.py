from gateway.attribution.prose.absence import Absence, absence
from gateway.attribution.prose.assertion import asserts
from gateway.attribution.prose.lacks import lacks
from gateway.attribution.prose.verdicts import Support, beyond_figures, prepare, support, untraced

__all__ = ["Absence", "Support", "absence", "asserts", "beyond_figures", "lacks", "prepare", "support", "untraced"]
