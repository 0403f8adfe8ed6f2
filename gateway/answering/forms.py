"""A provider's request as a form, with blanks for what the user and the sources say.

litellm takes longer to write a request than the gateway takes to read its whole answer, and the first token waits for
it. Most questions differ only in their texts, so one form serves them all.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any

from yarl import URL

# No text from outside can hold a blank, since none is ever sent.
_BLANK = f"blank{token_hex(12)}n"
_BLANKS = re.compile(rf"{_BLANK}(\d+)x")


@dataclass(frozen=True, slots=True)
class Form:
    url: URL = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    body: str = field(repr=False)

    def filled(self, texts: list[str]) -> dict[str, Any]:
        body: dict[str, Any] = json.loads(_BLANKS.sub(lambda blank: json.dumps(texts[int(blank[1])])[1:-1], self.body))
        return body


def blanked(request: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The request with blanks, and the texts that they stand for. Tool calls and their results stay as they are."""
    texts: list[str] = []

    def blank(content: str | list[dict[str, Any]]) -> Any:
        if isinstance(content, list):
            return [part | {"text": blank(part["text"])} for part in content]
        texts.append(content)
        return f"{_BLANK}{len(texts) - 1}x"

    messages = [
        message
        if message["role"] == "tool" or "tool_calls" in message
        else message | {"content": blank(message["content"])}
        for message in request["messages"]
    ]
    return request | {"messages": messages}, texts
