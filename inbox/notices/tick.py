"""The daily digest and the batched notices of new rows."""

from datetime import datetime

from inbox.config import current
from inbox.notices.actions import notices


def send_digests(now: datetime) -> None:
    """One step of the tick. It looks before it writes, so an idle tick takes no lock."""
    if not current().notify_urls:
        return
    if notices.digest_due(now):
        notices.post_digest(now=now)
    if notices.new_rows_are_due(now):
        notices.post_new_rows(now=now)
