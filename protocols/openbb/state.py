"""`extra_state`: what rides along with a call. Workspace stores it with the chat, and it comes back untrusted."""

from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from typing import Annotated, Any

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    StrictInt,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
)

from gateway.domain.calls import ToolCall

MAX_URLS = 4
MAX_CALLS = 64
MAX_CALL_LENGTH = 16_384
# Bytes of the model's text and reasoning, for all of a question's calls together.
MAX_LEADS = 65_536


class State(BaseModel):
    """A field that is malformed or past its bound falls back to its default."""

    model_config = ConfigDict(frozen=True)

    # Always written, so that the state is never empty: Workspace drops the result of a call that has none.
    version: int = 1
    round: Annotated[int, Field(ge=0, le=1_000_000)] | None = None
    # The question's place among the messages. A task that was handed over looks like any other agent's message.
    asked: Annotated[int, Field(ge=0)] | None = None
    # Workspace sends these two with a new question only.
    urls: Annotated[tuple[str, ...], Field(max_length=MAX_URLS)] = ()
    timezone: Annotated[str, Field(pattern=r"^[\w+/-]{1,64}$")] | None = None
    calls: Annotated[tuple[ToolCall, ...], Field(max_length=MAX_CALLS)] = ()
    outcomes: Annotated[tuple[StrictInt | str | None, ...], Field(max_length=MAX_CALLS)] = ()
    at: AwareDatetime | None = None
    # For each widget of a fetch: its `lastUpdated` if it was asked for as it stood on screen, else None.
    on_screen: tuple[float | None, ...] = ()

    @field_validator("calls")
    @classmethod
    def _short_calls(cls, calls: tuple[ToolCall, ...]) -> tuple[ToolCall, ...]:
        """Those before the first that is too long, with as many of their leads as there is room for."""
        kept, room = [], MAX_LEADS
        for call in takewhile(lambda call: len(call.id + call.name + call.arguments) <= MAX_CALL_LENGTH, calls):
            room -= len(repr((call.lead.model, call.lead.text, call.lead.reasoning))) if call.lead else 0
            kept.append(call if room >= 0 else replace(call, lead=None))
        return tuple(kept)

    @field_validator("at")
    @classmethod
    def _in_this_era(cls, at: datetime | None) -> datetime | None:
        return at if at and 2000 < at.year < 3000 else None

    @field_validator("*", mode="wrap")
    @classmethod
    def _or_default(cls, value: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        try:
            return validate(value)
        except ValidationError:
            return cls.model_fields[str(info.field_name)].default
