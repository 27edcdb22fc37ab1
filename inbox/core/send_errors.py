"""How a send goes wrong."""

from enum import Enum


class Retryability(Enum):
    PERMANENT = "permanent"  # it did not go out, and trying again would not help
    TEMPORARY = "temporary"  # it did not go out, and may later
    UNKNOWN = "unknown"  # it was cut off midway, and may have gone out


class SendFailed(Exception):
    """`reason` is in plain words and holds no secret: it is stored and shown."""

    def __init__(
        self,
        reason: str,
        retryability: Retryability,
        *,
        code: int | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.retryability = retryability
        self.code = code
        self.retry_after = retry_after  # seconds, as the service asked
