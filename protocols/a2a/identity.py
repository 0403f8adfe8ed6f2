"""The check of the JWT with which the platform's proxy calls an agent."""

import asyncio
import math
import re
import time
from typing import Any

import jwt
import structlog

from gateway.domain.question import Caller
from protocols.a2a.card import RPC_PATH
from protocols.a2a.dialects import AGENT_STACK, DIALECTS, Dialect
from protocols.a2a.platform import Platform, PlatformError

CALLER_PREFIX = "platform:"
KEYS_FRESH_SECONDS = 300
# A token that no known key signed may mean that the key was changed. Anyone can send one, so asking is rationed.
KEYS_ASKED_SECONDS = 1
CONTAINER_HOST = "host.docker.internal"

_LOOPBACK = re.compile(r"(?<=://)(localhost|127\.0\.0\.1)(?=[:/]|$)")

log = structlog.get_logger()


class Verifier:
    def __init__(self, platform: Platform) -> None:
        self._platform = platform
        self._keys: list[jwt.PyJWK] = []
        self._asked_at = -math.inf
        self._asking = asyncio.Lock()

    async def identify(self, token: str, base_url: str) -> Caller | None:
        try:
            jwt.get_unverified_header(token)
            for keys_age in (KEYS_FRESH_SECONDS, KEYS_ASKED_SECONDS):
                await self._refresh(keys_age)
                if claims := self._claims(token, base_url):
                    return Caller(CALLER_PREFIX + claims["sub"])
            raise jwt.InvalidSignatureError
        except jwt.PyJWTError as error:
            log.info("platform token refused", cause=type(error).__name__)
            return None

    def _claims(self, token: str, base_url: str) -> dict[str, Any] | None:
        # The platform's tokens name no key, so each is tried.
        for key in self._keys:
            try:
                return jwt.decode(
                    token,
                    key.key,
                    algorithms=["RS256"],
                    audience=_audiences(base_url),
                    issuer=[dialect.issuer for dialect in DIALECTS],
                    # A platform in a virtual machine often has its clock a little ahead.
                    options={"require": ["exp", "sub"], "verify_iat": False},
                )
            except jwt.InvalidSignatureError:
                continue
        return None

    async def _refresh(self, oldest_seconds: float) -> None:
        if time.monotonic() - self._asked_at < oldest_seconds:
            return
        async with self._asking:
            if time.monotonic() - self._asked_at < oldest_seconds:
                return
            try:
                published = jwt.PyJWKSet.from_dict(await self._platform.keys())
                self._keys = [key for key in published.keys if key.key_type == "RSA"]
            except (PlatformError, jwt.PyJWTError, AttributeError) as error:
                log.warning("platform keys unavailable", cause=str(error))
            self._asked_at = time.monotonic()


def issuing_dialect(verified_token: str) -> Dialect:
    issuer = jwt.decode(verified_token, options={"verify_signature": False}).get("iss")
    return next((dialect for dialect in DIALECTS if dialect.issuer == issuer), AGENT_STACK)


def _audiences(base_url: str) -> list[str]:
    """The address that the proxy called. It runs in a container, and calls a loopback address by another name."""
    return [base + path for base in (base_url, _LOOPBACK.sub(CONTAINER_HOST, base_url)) for path in (RPC_PATH, "")]
