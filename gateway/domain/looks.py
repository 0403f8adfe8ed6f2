"""What the second looks of one answer cost, and what came of them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

# Of a figure: the model's place matched or differed, was ruled out or not given, or its line could not be used.
Outcome = Literal["matched", "differed", "ruled_out", "not_found", "unusable"]
CallOutcome = Literal["answered", "error", "timeout"]


@dataclass(slots=True)
class Looks:
    calls: Counter[CallOutcome] = field(default_factory=Counter)
    figures: Counter[Outcome] = field(default_factory=Counter)
    input_tokens: int = 0
    output_tokens: int = 0
    # Why a call failed, in words for the user.
    failure: str | None = None
