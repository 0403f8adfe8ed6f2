"""For the most used providers, litellm writes the request and the gateway sends it and reads the stream.

litellm's own reader builds objects for every token, at a hundred times the cost. So it is given an HTTP client that
sends nothing, and hands the finished request back instead. Importing this module imports litellm.
"""

import json
import os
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

PROVIDERS = frozenset({"anthropic", "deepseek", "gemini", "hosted_vllm", "openai", "openrouter"})
_HOP_HEADERS = ("host", "content-length", "accept-encoding", "connection")


class Handover(httpx.AsyncBaseTransport):
    class Written(BaseException):
        """Not an Exception, which litellm would take for the provider's failure."""

        def __init__(self, request: httpx.Request) -> None:
            self.request = request

    def __init__(self, provider: str, given: dict[str, Any], connection: Connection) -> None:
        self._provider = provider
        self._connection = connection
        self._tls = get_ssl_configuration(given.get("ssl_verify"))
        # What makes `acompletion` raise Written. Without any, it sends and reads by itself.
        self.arguments: dict[str, Any] = {}
        # A client certificate and a SOCKS proxy are left to litellm, as is a name that picks another protocol.
        special = os.getenv("SSL_CERTIFICATE") or "socks" in str(getproxies_environment().values())
        if provider not in PROVIDERS or special or "responses/" in given["model"]:
            return
        if provider != "openai":
            self.arguments = {"client": AsyncHTTPHandler(transport=self)}
        elif key := given["api_key"] or os.getenv("OPENAI_API_KEY"):
            http: Any = httpx.AsyncClient(transport=self, trust_env=False)
            base = given["api_base"] or os.getenv("OPENAI_BASE_URL") or os.getenv("OPENAI_API_BASE")
            organization = given.get("organization") or os.getenv("OPENAI_ORGANIZATION")
            client = openai.AsyncOpenAI(api_key=key, base_url=base, organization=organization, http_client=http)
            # litellm's own way to /responses takes no client. The connection goes there when it must.
            self.arguments = {"client": client, "_skip_responses_api_bridge": True}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        raise self.Written(request)

    def send(self, request: httpx.Request, messages: list[dict[str, Any]]) -> Batches:
        url, body = URL(str(request.url), encoded=True), json.loads(request.content)
        headers = {name: value for name, value in request.headers.items() if name not in _HOP_HEADERS}
        options = {"ssl": self._tls, "proxy": _proxy(url.origin())}
        match self._provider:
            case "anthropic":
                restore_layout(body["messages"], messages)
                return self._connection.stream(url, headers, body, AnthropicStream(), **options)
            case "gemini":
                return self._connection.stream(url, headers, body, GeminiStream(), **options)
        return self._connection.chat(url, headers, body, **options)


@cache
def _proxy(origin: URL) -> str | None:
    """As litellm would: HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY."""
    proxies = getproxies_environment()
    proxy = proxies.get(origin.scheme) or proxies.get("all")
    if not proxy or proxy_bypass_environment(origin.authority, proxies):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
