"""An OpenAI-compatible endpoint, called without litellm."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from yarl import URL

from gateway.answering.connection import Batches, Connection, Headers
from gateway.answering.failures import CallFailed, Cause


@dataclass(frozen=True, slots=True)
class Direct:
    name: str
    connection: Connection
    api_base: str = field(repr=False)
    headers: Headers = field(repr=False)
    # Sent with every request: the server's own name for the model, and the operator's parameters.
    fields: Mapping[str, Any] = field(repr=False)

    def __call__(self, request: dict[str, Any]) -> Batches:
        try:
            base = URL(self.api_base)
            url = base.with_path(base.path.rstrip("/") + "/chat/completions", keep_query=True)
        except ValueError:
            raise CallFailed(self.name, Cause.MALFORMED) from None
        return self.connection.chat(url, self.headers, {**self.fields, **request})
