"""The failures of a send that say something about more than that one message."""

from inbox.core.send_errors import Retryability, SendFailed


class PlaceRefused(SendFailed):
    """This account or channel takes no messages. `fault` is the rest of a sentence about its person."""

    def __init__(self, reason: str, *, fault: str) -> None:
        super().__init__(reason, Retryability.PERMANENT)
        self.fault = fault


def told_to_wait(service: str, seconds: float) -> SendFailed:
    return SendFailed(
        f"{service.title()} asked for a pause.", Retryability.TEMPORARY, retry_after=max(seconds, 1)
    )
