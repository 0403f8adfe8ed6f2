"""How a model call fails, in words that say what to fix.

A provider's own message is searched for the cause and never repeated: it may hold a key, an address or the prompt.
"""

import re
from collections.abc import Iterable
from enum import Enum

from gateway.domain.errors import ModelError


class Cause(Enum):
    """What finishes the sentence "The model NAME ...", and whether asking again may help."""

    UNREACHABLE = "could not be reached. Check that its server is running, and model.api_base", True
    CERTIFICATE = "has a TLS certificate that could not be verified. Check model.api_base", False
    FORBIDDEN_ADDRESS = "is at an address that the gateway may not contact. See fetch.allow", False
    MALFORMED = "could not be called. Check model.api_base, model.api_key and model.params", False
    REDIRECTED = "answered with a redirect, which is not followed. Set model.api_base to the final address", False
    UNAUTHORISED = "did not accept the credentials. Check model.api_key", False
    NO_CREDIT = "is out of quota or credit. Check the account with its provider", False
    NOT_FOUND = "was not found. Check model.name, and that model.api_base is complete: most end in /v1", False
    TOO_LONG = "cannot take a prompt this long. Lower model.context_tokens, or start a new chat", False
    REJECTED = "rejected the request. Check model.name and model.params", False
    BAD_PARAM = "does not accept the parameter {} as it is set. Remove or change it in model.params", False
    RATE_LIMITED = "is over its rate limit. Try again shortly", True
    SERVER_ERROR = "failed with an error on its server. Try again shortly", True
    # Asking again would only make the user wait twice.
    STALLED = "stalled and timed out. Try again, or raise model.stall_seconds if it is a slow one", False
    CUT_OFF = "broke off before its answer was complete. Try again", True
    GARBAGE = "sent something that is not a chat completion stream. Try again, and check model.api_base", True
    EMPTY = "gave an empty answer. Try again", True
    BAD_CALL = "broke off at a tool call that it could not write. Try again", True
    OUT_OF_TOKENS = "was cut off at its token limit. Ask for less, or raise max_tokens in model.params", False
    FILTERED = "was stopped by its provider's content filter", False

    def __init__(self, words: str, transient: bool) -> None:
        self.words = words
        self.transient = transient


_BY_STATUS = {
    401: Cause.UNAUTHORISED,
    402: Cause.NO_CREDIT,
    403: Cause.UNAUTHORISED,
    404: Cause.NOT_FOUND,
    405: Cause.NOT_FOUND,
    408: Cause.SERVER_ERROR,
    413: Cause.TOO_LONG,
    429: Cause.RATE_LIMITED,
}
_BY_CLASS = {3: Cause.REDIRECTED, 4: Cause.REJECTED}
_TOO_LONG = re.compile(r"context[ _]?(length|size|window)|(prompt|input) is too long|maximum number of tokens", re.I)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.I)
_BAD_KEY = re.compile(
    r"API[ _]key[ _](not valid|invalid)|missing (\w+ )?(credentials|API key)|api_key .{0,20}must be set", re.I
)


class CallFailed(ModelError):
    def __init__(self, model: str, cause: Cause, status: int | None = None, param: str = "") -> None:
        code = f" (HTTP {status})" if status else ""
        what, *advice = cause.words.split(". ")
        words = ". ".join([f"The model {model} {what.format(param)}{code}", *advice])
        super().__init__(f"{words}.", transient=cause.transient)
        self._model = model
        self.reason = cause
        self.status = status
        # Seconds that the server asked us to wait.
        self.retry_after = 0.0
        # The provider's own message, to be searched and never shown.
        self.said = ""

    def naming(self, params: Iterable[str]) -> "CallFailed":
        """This failure, with the name of the operator's parameter that was refused, if it is one of `params`."""
        if self.reason is not Cause.REJECTED:
            return self
        # Gemini writes top_p as topP.
        found = ((re.search(rf"\b{re.escape(name).replace('_', '_?')}\b", self.said, re.I), name) for name in params)
        named = sorted((at.start(), name) for at, name in found if at)
        return CallFailed(self._model, Cause.BAD_PARAM, self.status, named[0][1]) if named else self


def refusal(model: str, status: int | None, body: str, retry_after: str = "") -> CallFailed:
    """The failure that an HTTP error stands for or, without a status, an error event within a stream."""
    cause = _BY_STATUS.get(status or 500) or _BY_CLASS.get((status or 500) // 100, Cause.SERVER_ERROR)
    if _NO_CREDIT.search(body):
        cause = Cause.NO_CREDIT
    elif _BAD_KEY.search(body):
        cause = Cause.UNAUTHORISED
    elif cause is not Cause.RATE_LIMITED and _TOO_LONG.search(body):
        cause = Cause.TOO_LONG
    failure = CallFailed(model, cause, status)
    failure.retry_after = float(retry_after) if retry_after.isdecimal() else 0
    failure.said = body
    return failure
