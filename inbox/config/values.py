"""Every setting: its name, its default and how it is read."""

from collections.abc import Callable
from dataclasses import Field, dataclass, field, fields
from datetime import time, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from django.conf import settings

from inbox.config import readers
from inbox.core.durations import read_duration

TWILIO_SETTINGS = ("TWILIO_ACCOUNT_SID", "TWILIO_AUTH_TOKEN", "TWILIO_FROM")
SIGN_ON_SETTINGS = ("INBOX_OIDC_ISSUER", "INBOX_OIDC_CLIENT_ID", "INBOX_OIDC_CLIENT_SECRET")


def _setting(name: str, read: Callable[[str], Any], default: Any, *, secret: bool = False) -> Any:
    return field(default=default, repr=not secret, metadata={"name": name, "read": read})


@dataclass(frozen=True, kw_only=True)
class Config:
    data_dir: Path = _setting("INBOX_DATA_DIR", readers.folder, Path())
    url: str = _setting("INBOX_URL", readers.web_address, "")
    extra_hosts: tuple[str, ...] = _setting("INBOX_EXTRA_HOSTS", readers.words, ())
    trusted_proxies: tuple[str, ...] = _setting(
        "INBOX_TRUSTED_PROXIES", readers.networks, ("127.0.0.1", "::1")
    )
    secret_key: str = _setting("INBOX_SECRET_KEY", str, "", secret=True)
    database_url: str = _setting("INBOX_DATABASE_URL", readers.database_url, "", secret=True)
    redis_url: str = _setting("INBOX_REDIS_URL", readers.redis_url, "", secret=True)
    time_zone: ZoneInfo = _setting("INBOX_TIME_ZONE", readers.time_zone, ZoneInfo("UTC"))
    tick: timedelta = _setting("INBOX_TICK", read_duration, timedelta(seconds=5))
    escalate_after: timedelta = _setting("INBOX_ESCALATE_AFTER", read_duration, timedelta(days=3))
    remind_every: timedelta = _setting("INBOX_REMIND_EVERY", read_duration, timedelta(days=1))
    page_next_after: timedelta = _setting("INBOX_PAGE_NEXT_AFTER", read_duration, timedelta(minutes=10))
    pages_per_agent_per_day: int = _setting("INBOX_PAGES_PER_AGENT_PER_DAY", readers.count, 50)
    phone_region: str = _setting("INBOX_PHONE_REGION", readers.phone_region, "US")
    notify_urls: tuple[str, ...] = _setting("INBOX_NOTIFY_URLS", readers.notify_urls, (), secret=True)
    digest_at: time | None = _setting("INBOX_DIGEST_AT", readers.time_of_day, None)
    notify_new: frozenset[str] = _setting("INBOX_NOTIFY_NEW", readers.impacts_and_kinds, frozenset())
    notify_stuck: bool = _setting("INBOX_NOTIFY_STUCK", readers.on_or_off, True)
    twilio_account_sid: str = _setting("TWILIO_ACCOUNT_SID", str, "")
    twilio_auth_token: str = _setting("TWILIO_AUTH_TOKEN", str, "", secret=True)
    twilio_from: str = _setting("TWILIO_FROM", readers.twilio_sender, "")
    twilio_api_url: str = _setting("INBOX_TWILIO_API_URL", readers.web_address, "")
    telegram_token: str = _setting("INBOX_TELEGRAM_TOKEN", readers.telegram_token, "", secret=True)
    telegram_api_url: str = _setting(
        "INBOX_TELEGRAM_API_URL", readers.web_address, "https://api.telegram.org"
    )
    slack_bot_token: str = _setting("INBOX_SLACK_BOT_TOKEN", readers.slack_bot_token, "", secret=True)
    slack_app_token: str = _setting("INBOX_SLACK_APP_TOKEN", readers.slack_app_token, "", secret=True)
    slack_channel: str = _setting("INBOX_SLACK_CHANNEL", readers.slack_channel, "")
    slack_api_url: str = _setting("INBOX_SLACK_API_URL", readers.web_address, "https://slack.com/api")
    oidc_issuer: str = _setting("INBOX_OIDC_ISSUER", readers.issuer, "")
    oidc_client_id: str = _setting("INBOX_OIDC_CLIENT_ID", str, "")
    oidc_client_secret: str = _setting("INBOX_OIDC_CLIENT_SECRET", str, "", secret=True)
    max_open_per_agent: int = _setting("INBOX_MAX_OPEN_PER_AGENT", readers.count, 500)
    upload_mb_per_agent_per_day: int = _setting("INBOX_UPLOAD_MB_PER_AGENT_PER_DAY", readers.count, 100)
    requests_per_minute: int = _setting("INBOX_REQUESTS_PER_MINUTE", readers.count, 6000)
    metrics_token: str = _setting("INBOX_METRICS_TOKEN", str, "", secret=True)
    prune_evidence_after: timedelta | None = _setting(
        "INBOX_PRUNE_EVIDENCE_AFTER", readers.duration_or_off, None
    )

    @property
    def twilio_unset(self) -> list[str]:
        return [name for name in TWILIO_SETTINGS if not getattr(self, SETTINGS[name].name)]

    @property
    def twilio_set_up(self) -> tuple[str, ...]:
        """It holds the token, so store only a keyed hash of it."""
        return self.twilio_account_sid, self.twilio_auth_token, self.twilio_from, self.twilio_api_url

    @property
    def sms_is_on(self) -> bool:
        return not self.twilio_unset

    @property
    def sms_is_partly_set_up(self) -> bool:
        return 0 < len(self.twilio_unset) < len(TWILIO_SETTINGS)

    @property
    def chat_services(self) -> list[str]:
        """Those that are on."""
        needs = {"slack": self.slack_bot_token and self.slack_app_token, "telegram": self.telegram_token}
        return [name for name, is_set in needs.items() if is_set]

    @property
    def can_page(self) -> bool:
        return self.sms_is_on or bool(self.chat_services)

    @property
    def sign_on_is_on(self) -> bool:
        return bool(self.oidc_issuer and self.oidc_client_id and self.oidc_client_secret)

    @property
    def is_https(self) -> bool:
        return self.url.startswith("https://")

    @property
    def path_prefix(self) -> str:
        return urlsplit(self.url).path


SETTINGS: dict[str, Field[Any]] = {setting.metadata["name"]: setting for setting in fields(Config)}


def current() -> Config:
    """The settings in force. Call it at the time of use, so that a test can change them."""
    config: Config = settings.INBOX
    return config
