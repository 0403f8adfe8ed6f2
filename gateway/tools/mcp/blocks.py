"""The text blocks of an MCP result, whoever made the call."""

from collections.abc import Iterable

import orjson

from gateway.domain.material import Data, Prose


def read_blocks(texts: Iterable[str]) -> list[Data | Prose]:
    """Each block that holds JSON is data, and the others make one text."""
    values, passages = [], []
    for text in filter(str.strip, texts):
        try:
            value = orjson.loads(text)
        except orjson.JSONDecodeError:
            value = text
        if isinstance(value, dict | list):
            values.append(value)
        elif value is not None:
            passages.append(str(value))
    if len(values) > 1 and all(isinstance(value, dict) for value in values):
        # A tool that returns a list of records sends a block for each.
        values = [values]
    return [*map(Data, values), *([Prose("\n\n".join(passages))] if passages else [])]
