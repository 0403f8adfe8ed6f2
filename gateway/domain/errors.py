"""Errors whose message is written for the user and holds no secret."""


class GatewayError(Exception):
    # The kind of failure, for logs and metrics.
    cause = "error"


class Unreadable(GatewayError):
    """A source cannot be used. The message finishes the sentence "NAME could not be read: "."""


class ModelError(GatewayError):
    cause = "model_error"

    def __init__(self, message: str, *, transient: bool = False) -> None:
        super().__init__(message)
        # Whether asking again may help.
        self.transient = transient


class ToolError(GatewayError):
    """A call cannot be carried out. The model is told why, and may try again."""


class Refused(GatewayError):
    """A request is past a limit. Reading a body that the service will not take raises it."""

    cause = "refused"


class Interrupted(GatewayError):
    """An answer ran out of time, or the service is stopping."""

    cause = "interrupted"


class StorageUnavailable(GatewayError):
    cause = "storage_error"
