"""For the most used providers, litellm writes the request and the gateway sends it and reads the stream.

litellm's own reader builds objects for every token, at a hundred times the cost. So it is given an HTTP client that
sends nothing, and hands the finished request back instead. Importing this module imports litellm.
"""

import json
import os
from collections.abc import Callable
from contextlib import aclosing
from functools import cache
from typing import Any
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import httpx
import openai
from litellm.llms.custom_httpx.http_handler import AsyncHTTPHandler, get_ssl_configuration
from yarl import URL

from gateway.answering.connection import Batches, Connection
from gateway.answering.formats.anthropic import AnthropicStream, restore_layout
from gateway.answering.formats.gemini import GeminiStream
from gateway.answering.forms import Form, blanked

PROVIDERS = frozenset({"anthropic", "deepseek", "gemini", "hosted_vllm", "openai", "openrouter"})
KEPT_FORMS = 64
LONGEST_KEPT = 100_000
_HOP_HEADERS = ("host", "content-length", "accept-encoding", "connection")

# Calls litellm with these arguments, and yields what it reads. Raises CallFailed.
Completer = Callable[[dict[str, Any]], Batches]


class _Written(BaseException):
    """Not an Exception, which litellm would take for the provider's failure."""

    def __init__(self, request: httpx.Request) -> None:
        headers = {name: value for name, value in request.headers.items() if name not in _HOP_HEADERS}
        self.form = Form(URL(str(request.url), encoded=True), headers, request.content.decode())


class _HandBack(httpx.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        raise _Written(request)


class Handover:
    def __init__(self, provider: str, given: dict[str, Any], complete: Completer, connection: Connection) -> None:
        self._provider = provider
        self._complete = complete
        self._connection = connection
        self._tls = get_ssl_configuration(given.get("ssl_verify"))
        self._key = given["api_key"] or os.getenv(f"{provider.upper()}_API_KEY")
        self._arguments = _handing_back(provider, given, self._key)
        self._forms: dict[str, Form] = {}

    async def prepare(self, request: dict[str, Any]) -> Batches | None:
        """The call, not yet begun. None if litellm has to send it and read it."""
        if not self._arguments:
            return None
        blank, texts = blanked(request)
        if (form := await self._form(blank)) is None:
            return None
        body, options = form.filled(texts), {"ssl": self._tls, "proxy": _proxy(form.url.origin())}
        match self._provider:
            case "anthropic":
                restore_layout(body["messages"], request["messages"])
                return self._connection.stream(form.url, form.headers, body, AnthropicStream(), **options)
            case "gemini":
                return self._connection.stream(form.url, form.headers, body, GeminiStream(), **options)
        return self._connection.chat(form.url, form.headers, body, **options)

    async def _form(self, blank: dict[str, Any]) -> Form | None:
        shape = json.dumps(blank, default=str)
        form = self._forms.pop(shape, None) or await self._write(blank)
        # A later round never recurs, and credentials other than a key expire.
        if form and self._key and blank["messages"][-1]["role"] == "user" and len(shape) <= LONGEST_KEPT:
            self._forms[shape] = form
            if len(self._forms) > KEPT_FORMS:
                del self._forms[next(iter(self._forms))]
        return form

    async def _write(self, blank: dict[str, Any]) -> Form | None:
        try:
            async with aclosing(self._complete(self._arguments | blank)) as batches:
                await anext(batches, None)
        except _Written as written:
            return written.form
        # This version of litellm has sent the request with a client of its own.
        self._arguments = {}
        return None


def _handing_back(provider: str, given: dict[str, Any], key: str | None) -> dict[str, Any]:
    """The arguments with which `acompletion` raises _Written. There are none where it should send and read."""
    # A client certificate and a SOCKS proxy are left to litellm, as is a name that picks another protocol.
    special = os.getenv("SSL_CERTIFICATE") or "socks" in str(getproxies_environment().values())
    if provider not in PROVIDERS or special or "responses/" in given["model"]:
        return {}
    if provider != "openai":
        return {"client": AsyncHTTPHandler(transport=_HandBack())}
    if not key:
        return {}
    http: Any = httpx.AsyncClient(transport=_HandBack(), trust_env=False)
    base = given["api_base"] or os.getenv("OPENAI_BASE_URL") or os.getenv("OPENAI_API_BASE")
    organization = given.get("organization") or os.getenv("OPENAI_ORGANIZATION")
    client = openai.AsyncOpenAI(api_key=key, base_url=base, organization=organization, http_client=http)
    # litellm's own way to /responses takes no client. The connection goes there when it must.
    return {"client": client, "_skip_responses_api_bridge": True}


@cache
def _proxy(origin: URL) -> str | None:
    """As litellm would: HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY."""
    proxies = getproxies_environment()
    proxy = proxies.get(origin.scheme) or proxies.get("all")
    if not proxy or proxy_bypass_environment(origin.authority, proxies):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
