"""How a model call fails, in words that say what to fix.

A provider's own message is searched for the cause and never repeated: it may hold a key, an address or the prompt.
"""

import re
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
    RATE_LIMITED = "is over its rate limit. Try again shortly", True
    SERVER_ERROR = "failed with an error on its server. Try again shortly", True
    # Asking again would only make the user wait twice.
    STALLED = "stalled and timed out. Try again, or raise model.stall_seconds if it is a slow one", False
    CUT_OFF = "broke off before its answer was complete. Try again", True
    GARBAGE = "sent something that is not a chat completion stream. Try again, and check model.api_base", True
    EMPTY = "gave an empty answer. Try again", True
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
# Request fields that an answer can do without, and the words by which a server objects to each.
_OPTIONAL = {
    "stream_options": re.compile(r"stream_options|include_usage"),
    "tools": re.compile(r"(?<![a-z])(tools?|functions?)(?![a-z])", re.I),
}
_UNSUPPORTED = re.compile(r"support|requires|unrecogni[sz]ed|unknown|not (permitted|allowed|enabled)", re.I)


class CallFailed(ModelError):
    def __init__(self, model: str, cause: Cause, status: int | None = None) -> None:
        code = f" (HTTP {status})" if status else ""
        what, *advice = cause.words.split(". ")
        super().__init__(". ".join([f"The model {model} {what}{code}", *advice]) + ".", transient=cause.transient)
        self.reason = cause
        # Seconds that the server asked us to wait.
        self.retry_after = 0.0
        # The optional fields that the server objected to, and whether it said that it never takes them.
        self.objections: tuple[str, ...] = ()
        self.unsupported = False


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
    failure.unsupported = bool(_UNSUPPORTED.search(body))
    if cause is Cause.REJECTED or (failure.unsupported and cause in (Cause.NOT_FOUND, Cause.SERVER_ERROR)):
        failure.objections = tuple(field for field, words in _OPTIONAL.items() if words.search(body))
    return failure
