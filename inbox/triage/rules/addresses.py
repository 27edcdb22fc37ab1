"""Finding the http(s) addresses in a text, and working out where each really leads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address
from urllib.parse import quote

import idna
from linkify_it import LinkifyIt

from inbox.core.secret_names import MASK
from inbox.triage.rules.hidden import has_hidden

_LINKIFY = LinkifyIt()
_MAX_IN_A_WORD = 8  # each is looked for in all the rest of its word

_SCHEME = re.compile(r"(https?:)//", re.IGNORECASE | re.ASCII)
# linkify-it knows only ASCII's quotation marks and stops.
_WORD = re.compile(r"""(?ai:https?)://[^\s\x00-\x1f<>"`“”‘’«»、。，；！？（）「」『』【】]+""")
# What `visible` and `cut` leave where they changed a stored text.
_ALTERED = re.compile(r"<U\+[0-9A-F]{4,6}>|\n\[\.\.\. [\d,]+ bytes cut")
# As a browser reads it: a backslash ends the host, and the last @ begins it.
_PARTS = re.compile(
    r"""(?P<scheme>(?ai:https?)://) (?P<user>[^/\\?\#]*@)?
        (?P<host>\[[0-9A-Fa-f:.]+\] | [^/\\?\#:@]{1,253}) (?P<port>:[0-9]{0,5})? (?P<rest>[/\\?\#].*)?""",
    re.VERBOSE,
)
_HOST_NAME = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*\.?")
_ENDS_IN_A_NUMBER = re.compile(r"(?:^|\.)(?:[0-9]+|0x[0-9a-f]*)\.?$")


@dataclass(frozen=True)
class Address:
    scheme: str  # with its slashes
    host: str  # in ASCII, with any port
    rest: str
    href: str
    is_disguised: bool  # as written, it could be read as leading somewhere else


@dataclass(frozen=True)
class Found:
    start: int
    end: int
    damage: str = ""  # why it would not work


def read_address(written: str) -> Address | None:
    """None unless it is certain which host a browser would open."""
    parts = _PARTS.fullmatch(written)
    host = _ascii_host(parts["host"]) if parts and not has_hidden(written) else None
    if parts is None or host is None:
        return None
    scheme, user, port, rest = (parts[name] or "" for name in ("scheme", "user", "port", "rest"))
    if int(port[1:] or 0) > 0xFFFF:
        return None
    is_disguised = bool(user) or host != parts["host"].lower() or rest.startswith("\\")
    # Rebuilt from its parts, so that the host that is shown is the host that is opened.
    login = f"{quote(user[:-1], safe=':%')}@" if user else ""
    path = f"/{rest[1:]}" if rest.startswith("\\") else rest
    return Address(scheme, host + port, rest, f"{scheme.lower()}{login}{host}{port}{path}", is_disguised)


def _ascii_host(host: str) -> str | None:
    try:
        if host.startswith("["):
            return f"[{IPv6Address(host[1:-1])}]"
        name = host.lower() if host.isascii() else idna.encode(host, uts46=True).decode()
        if _ENDS_IN_A_NUMBER.search(name):
            return str(IPv4Address(name))  # A browser takes 0x7f.1 and 2130706433 for 127.0.0.1.
    except ValueError:
        return None
    return name if _HOST_NAME.fullmatch(name) else None


def find_addresses(text: str) -> Iterator[Found]:
    for word in _WORD.finditer(text):
        if damage := _damage(word):
            yield Found(word.start(), word.start() + len(word[0].rstrip(".,;:!?)'*")), damage)
        else:
            yield from _in_word(text, *word.span())


def _damage(word: re.Match[str]) -> str:
    if MASK in word[0]:
        return "partly masked"
    altered = _ALTERED.match(word.string, word.end())
    if word[0].endswith("…") or (altered and altered[0].startswith("\n")):
        return "cut short"
    return "hidden characters" if altered or has_hidden(word[0]) else ""


def _in_word(text: str, start: int, stop: int) -> Iterator[Found]:
    for _ in range(_MAX_IN_A_WORD):
        scheme = _SCHEME.search(text, start, stop)
        if scheme is None:
            return
        start, word = scheme.start(), text[scheme.start() : stop]
        length = _LINKIFY.test_schema_at(word, scheme[1].lower(), len(scheme[1]))
        if not length:
            return
        end = len(scheme[1]) + length
        if word[end : end + 1] in ("\\", "%", "@") and word[end + 1 : end + 2] not in ("", "n"):
            end = len(word)  # linkify-it stopped inside the host, where a browser would read on.
        # A token may end with an underscore, so that goes only if one came before the address too.
        closing = "*~:.,;!?" + ("_" if text[start - 1 : start] == "_" else "")
        end = start + len(word[:end].rstrip(closing))
        yield Found(start, end)
        start = end
