"""The courier of notices. A message names its channel by a hash; the URL is only ever in the settings."""

from datetime import datetime, timedelta

from inbox.config import current
from inbox.core.courier import Send
from inbox.core.send_errors import Retryability, SendFailed
from inbox.models import Message
from inbox.notices.actions.missed import follow_up
from inbox.notices.actions.notices import record_reached, record_result, without_retries_if_test
from inbox.notices.apprise import client
from inbox.notices.queries import build_notice

BACK_OFF = tuple(timedelta(seconds=seconds) for seconds in (5, 15, 60, 300, 900, 3600, 3 * 3600, 8 * 3600))


def prepare(message: Message, now: datetime) -> Send | None:
    notice = build_notice(message, now)
    if notice is None:
        return None
    url = next((url for url in current().notify_urls if client.channel_id(url) == message.destination), None)

    def send() -> str:
        if url is None:
            # A failure that shows, since it may be a worker that was started with other settings.
            raise SendFailed(
                "The sending process lacks this URL in INBOX_NOTIFY_URLS.", Retryability.PERMANENT
            )
        reached = set(message.payload.get("reached", ()))
        try:
            return client.send(url, notice, reached)
        except SendFailed:
            if reached:
                record_reached(message, sorted(reached))
            raise

    return without_retries_if_test(message, send)


def finish(message: Message, now: datetime) -> None:
    record_result(message, now)
    follow_up(message, now)
