"""The parameters of A2A 1.0, read by ProtoJSON's rules and turned into the 0.3 types that the handler takes.

ProtoJSON allows a field's name in either case, null for its default, an enum's number, and base64 in either alphabet.
"""

import base64
from typing import Annotated, Any, Self

import orjson
from a2a import types
from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from protocols.a2a.v1.results import ROLES, STATES

CONTENTS = ("text", "raw", "url", "data")
JSON = "application/json"
_URL_SAFE = str.maketrans("-_", "+/")

Count = Annotated[int, Field(ge=0)]


def _enum(names: dict[Any, str], unspecified: str) -> BeforeValidator:
    """`names` is in the order of the enum's numbers, which start after the unspecified value's."""
    spellings = {each: value for number, (value, name) in enumerate(names.items(), 1) for each in (number, name)}

    def read(given: Any) -> Any:
        if type(given) in (str, int) and given in (*spellings, 0, unspecified):
            return spellings.get(given)
        raise ValueError(f"must be one of {', '.join(names.values())}")

    return BeforeValidator(read)


class Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, fields: Any) -> Any:
        return (
            {key: value for key, value in fields.items() if value is not None} if isinstance(fields, dict) else fields
        )


class Part(Shape):
    text: str | None = None
    raw: str | None = None
    url: str | None = None
    data: Any = None
    filename: str = ""
    media_type: str = ""
    metadata: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _one_content(self) -> Self:
        if sum(getattr(self, name) is not None for name in CONTENTS) != 1:
            raise ValueError(f"must have exactly one of {', '.join(CONTENTS)}")
        return self

    def as_0_3(self) -> types.TextPart | types.FilePart | types.DataPart:
        given = (self.metadata or {}).get("name")
        name, media_type = self.filename or (given if isinstance(given, str) else None), self.media_type or None
        if self.url is not None:
            return types.FilePart(file=types.FileWithUri(uri=self.url, name=name, mime_type=media_type))
        if isinstance(self.data, dict):
            return types.DataPart(data=self.data, metadata={"name": name})
        if self.text is not None and not self.filename:
            return types.TextPart(text=self.text, metadata=self.metadata)
        if self.raw is not None:
            encoded = "".join(self.raw.split()).translate(_URL_SAFE)
            encoded += "=" * (-len(encoded) % 4)
        elif self.text is not None:
            encoded = base64.b64encode(self.text.encode()).decode()
        else:
            # In 0.3, data is always an object.
            encoded, name, media_type = base64.b64encode(orjson.dumps(self.data)).decode(), name or "data", JSON
        return types.FilePart(file=types.FileWithBytes(bytes=encoded, name=name, mime_type=media_type))


class Message(Shape):
    message_id: Annotated[str, Field(min_length=1)]
    role: Annotated[types.Role, _enum(ROLES, "ROLE_UNSPECIFIED")]
    parts: list[Part]
    context_id: str = ""
    task_id: str = ""
    metadata: dict[str, Any] | None = None


class Configuration(Shape):
    history_length: Count | None = None
    return_immediately: bool = False
    task_push_notification_config: dict[str, Any] | None = None


class SendMessage(Shape):
    message: Message
    configuration: Configuration = Configuration()
    metadata: dict[str, Any] | None = None

    def as_0_3(self) -> types.MessageSendParams:
        message, wishes = self.message, self.configuration
        return types.MessageSendParams(
            message=types.Message(
                message_id=message.message_id,
                role=message.role,
                parts=[types.Part(part.as_0_3()) for part in message.parts],
                context_id=message.context_id or None,
                task_id=message.task_id or None,
                metadata=message.metadata,
            ),
            configuration=types.MessageSendConfiguration(
                blocking=not wishes.return_immediately, history_length=wishes.history_length
            ),
            metadata=self.metadata,
        )


class OneTask(Shape):
    id: Annotated[str, Field(min_length=1)]
    history_length: Count | None = None


class ListTasks(Shape):
    context_id: str = ""
    status: Annotated[types.TaskState | None, _enum(STATES, "TASK_STATE_UNSPECIFIED")] = None
    status_timestamp_after: AwareDatetime | None = None
    page_size: Annotated[int, Field(ge=1, le=100)] = 50
    page_token: str = ""
    history_length: Count | None = None
    include_artifacts: bool = False
