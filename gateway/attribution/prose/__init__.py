from gateway.attribution.prose.assertion import asserts
from gateway.attribution.prose.verdicts import Support, beyond_figures, prepare, support, untraced

__all__ = ["Support", "asserts", "beyond_figures", "prepare", "support", "untraced"]
