"""The model's reply, which is untrusted: a line for each figure or claim. Only an item's first line counts."""

import re
from dataclasses import dataclass

_LINE = re.compile(r"^[\s>\-\d.]{0,8}(?P<name>[FC]\d{1,6}) ?[:=] ?(?P<said>.{1,1500})", re.IGNORECASE)
_SENSE = re.compile(r"(?P<word>UP|DOWN|PLAIN)\b|(?P<side>ABOVE|BELOW) (?P<other>.+)")
_VERDICT = re.compile(r"(SUPPORTED|PARTIAL|CONTRADICTED|NONE)\b")
_ADDRESS = re.compile(r"\bP\d+|\bT\d+\.[A-Z]+\d+")
# Marks that a model may dress its lines in.
_DRESS = re.compile(r"[`\"{}]|(?<![\w)] )(?<![\w)])\*\*|\*\*(?= ?:)|\*\*$")
_THINKING = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Located:
    """Where a figure should be, and how the model reads the words around it."""

    place: str
    # 1 or -1 if the words make the figure a rise or a fall or, with `other`, put it above or below that place.
    direction: int = 0
    other: str | None = None


@dataclass(frozen=True, slots=True)
class Opinion:
    verdict: str
    addresses: tuple[str, ...]


class Reply:
    def __init__(self, text: str) -> None:
        self._lines: dict[str, str] = {}
        for line in _THINKING.sub("", text).splitlines():
            if found := _LINE.match(_DRESS.sub("", line)):
                self._lines.setdefault(found["name"].upper(), found["said"].strip().upper())

    def declines(self, name: str) -> bool:
        return self._lines.get(name, "").startswith("NONE")

    def located(self, name: str) -> Located | None:
        """None without a sense too, since a direction that nobody read would go unchecked."""
        place, _, rest = self._lines.get(name, "").partition("|")
        if not (sense := _SENSE.match(rest.strip())):
            return None
        word = sense["word"] or sense["side"]
        return Located(place.strip(), (word in ("UP", "ABOVE")) - (word in ("DOWN", "BELOW")), sense["other"])

    def opinion(self, name: str) -> Opinion | None:
        said = self._lines.get(name, "")
        verdict = _VERDICT.match(said)
        return Opinion(verdict[1].lower(), tuple(dict.fromkeys(_ADDRESS.findall(said)))) if verdict else None
