"""Tasks, messages and errors in the JSON of A2A 1.0. Clients parse it strictly, so no field of 0.3 may be left in."""

from typing import Any

from a2a import types
from a2a.types import Role, TaskState

Json = dict[str, Any]

# Both in the order of their numbers.
ROLES = {Role.user: "ROLE_USER", Role.agent: "ROLE_AGENT"}
STATES = {
    state: f"TASK_STATE_{state.name.upper()}"
    for state in (
        TaskState.submitted,
        TaskState.working,
        TaskState.completed,
        TaskState.failed,
        TaskState.canceled,
        TaskState.input_required,
        TaskState.rejected,
        TaskState.auth_required,
    )
}
REASONS = {
    -32001: "TASK_NOT_FOUND",
    -32002: "TASK_NOT_CANCELABLE",
    -32003: "PUSH_NOTIFICATION_NOT_SUPPORTED",
    -32004: "UNSUPPORTED_OPERATION",
    -32005: "CONTENT_TYPE_NOT_SUPPORTED",
    -32009: "VERSION_NOT_SUPPORTED",
}


def task(value: types.Task) -> Json:
    return _present(
        id=value.id,
        contextId=value.context_id,
        status=status(value.status),
        artifacts=[artifact(each) for each in value.artifacts or ()],
        history=[message(each) for each in value.history or ()],
        metadata=value.metadata,
    )


def status(value: types.TaskStatus) -> Json:
    return _present(
        state=STATES[value.state],
        message=value.message and message(value.message),
        timestamp=value.timestamp and value.timestamp.replace("+00:00", "Z"),
    )


def message(value: types.Message) -> Json:
    fields = _present(
        messageId=value.message_id,
        role=ROLES[value.role],
        taskId=value.task_id,
        contextId=value.context_id,
        metadata=value.metadata,
    )
    return fields | {"parts": [_part(part) for part in value.parts]}


def artifact(value: types.Artifact) -> Json:
    return _present(
        artifactId=value.artifact_id,
        name=value.name,
        parts=[_part(part) for part in value.parts],
        metadata=value.metadata,
        extensions=value.extensions,
    )


def error(fields: Json) -> Json:
    if (reason := REASONS.get(fields["code"])) is None:
        return fields
    info = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": reason, "domain": "a2a-protocol.org"}
    return fields | {"data": [info]}


def _part(part: types.Part) -> Json:
    match part.root:
        case types.TextPart(text=text):
            return {"text": text}
        case types.DataPart(data=data):
            return {"data": data, "mediaType": "application/json"}
        case types.FilePart(file=file):
            content = {"url": file.uri} if isinstance(file, types.FileWithUri) else {"raw": file.bytes}
            return content | _present(filename=file.name, mediaType=file.mime_type)


def _present(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value}
