"""The Celery app. `blocker-inbox worker` and `beat` run it; so does `celery -A inbox`."""

import logging
import os
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from celery import Celery
from celery.beat import Scheduler, SchedulingError

from inbox.config import current

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "inbox.settings")
# Django's checks load every page and route, none of which a worker uses.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

logger = logging.getLogger(__name__)

_UNTRUSTED = "CERTIFICATE_VERIFY_FAILED"
_HOW_TO_TRUST = (
    " INBOX_REDIS_URL must use a name that is in the certificate."
    " To trust a private authority, add ?ssl_ca_certs=/path/to/ca.pem to it."
)


def redis_trouble(error: Exception, *, otherwise: str = "") -> str:
    """The error, with how to mend it if a certificate is at fault."""
    return f"{error}{_HOW_TO_TRUST if _UNTRUSTED in str(error) else otherwise}"


def _say_how_to_trust(record: logging.LogRecord) -> bool:
    if _UNTRUSTED in record.getMessage():
        record.msg, record.args = record.getMessage().rstrip() + _HOW_TO_TRUST, None
    return True


# The worker and beat report a failure to connect in Celery's own words.
logging.getLogger("celery.worker.consumer.consumer").addFilter(_say_how_to_trust)
logging.getLogger("celery.beat").addFilter(_say_how_to_trust)


def _checking_certificates(url: str) -> str:
    """Left to itself, Kombu takes any certificate. What the address says still wins."""
    parts = urlsplit(url)
    checks = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
    unsaid = {name: value for name, value in checks.items() if name not in parse_qs(parts.query)}
    if parts.scheme != "rediss" or "ssl_cert_reqs" not in unsaid:
        return url
    return parts._replace(query=f"{parts.query}&{urlencode(unsaid)}".lstrip("&")).geturl()


class Beat(Scheduler):
    """Keeps no file, since due times live in the database, and logs an outage of Redis in one line a tick."""

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        try:
            self.apply_async(entry, producer=producer, advance=False)
        except SchedulingError as error:
            logger.warning("Redis cannot be reached: %s", redis_trouble(error))


_tick_seconds = current().tick.total_seconds()
_broker = _checking_certificates(current().redis_url) or "memory://"

app = Celery("inbox", broker=_broker, include=["inbox.engine.tasks"])
app.conf.update(
    beat_schedule={
        "tick": {
            "task": "inbox.tick",
            "schedule": _tick_seconds,
            "options": {"expires": max(_tick_seconds, 5)},
        }
    },
    beat_scheduler="inbox.celery:Beat",
    # Without these bounds a silent Redis blocks the publisher for more than a minute.
    task_publish_retry=False,
    broker_transport_options={
        "max_retries": 0,
        "socket_timeout": 2,
        "socket_connect_timeout": 1,
        "socket_keepalive": True,
        # No task needs redelivery, and the bookkeeping for it ends the worker when Redis is out of memory.
        "ack_emulation": False,
    },
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_default_queue="blocker-inbox",
    task_ignore_result=True,
    # No task is acknowledged late, so this changes nothing; unset, it draws a warning in every outage.
    worker_cancel_long_running_tasks_on_connection_loss=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
