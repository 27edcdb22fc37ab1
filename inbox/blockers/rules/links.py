"""The addresses that an agent hands over on purpose. They are kept unmasked."""

from typing import TypedDict
from urllib.parse import urlsplit

from inbox.core.text import visible

MAX_LINKS = 5
MAX_URL = 8000


class Link(TypedDict):
    url: str
    label: str


def read_url(text: str) -> str:
    url = text.strip()
    if len(url) > MAX_URL:
        raise ValueError(f"holds at most {MAX_URL:,} characters, and this one has {len(url):,}")
    if visible(url) != url or len(url.split()) > 1:
        raise ValueError("must not hold spaces or hidden characters")
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError:
        raise ValueError("has a host or port that cannot be read") from None
    # A browser ends the host at a backslash, and so would open another than the one that is shown.
    if parts.scheme not in ("http", "https") or not host or "\\" in parts.netloc:
        raise ValueError("must be an http or https address")
    return url
