"""`extra_state`: what rides along with a call. Workspace stores it with the chat, and it comes back untrusted."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
)

from gateway.domain.calls import ToolCall

MAX_URLS = 4
MAX_CALLS = 64
MAX_CALL_LENGTH = 16_384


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
    at: AwareDatetime | None = None
    # For each widget of a fetch: its `lastUpdated` if it was asked for as it stood on screen, else None.
    on_screen: tuple[float | None, ...] = ()

    @field_validator("calls")
    @classmethod
    def _short_calls(cls, calls: tuple[ToolCall, ...]) -> tuple[ToolCall, ...]:
        return tuple(call for call in calls if len(call.id) + len(call.name) + len(call.arguments) <= MAX_CALL_LENGTH)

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
