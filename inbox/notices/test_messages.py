"""Messages from the test buttons."""

from inbox.core.courier import Send
from inbox.core.send_errors import Retryability, SendFailed
from inbox.models import Message
from inbox.notices.queries import TEST


def tried_once_if_a_test(message: Message, send: Send) -> Send:
    """Whoever pressed the button wants the result now, and no stray test hours later."""

    def once() -> str:
        try:
            return send()
        except SendFailed as failure:
            raise SendFailed(failure.reason, Retryability.PERMANENT, code=failure.code) from None

    return once if message.purpose == TEST else send
