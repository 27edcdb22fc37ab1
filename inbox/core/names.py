"""The names of agents, instances, projects and people."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from urllib.parse import unquote_to_bytes

from inbox.core.errors import Invalid
from inbox.core.inputs import label

MAX_NAME = 64
MAX_INSTANCE = 100
_NAMES_SHOWN = 10
_ROOM_FOR_NAMES = 400  # an outage's action has two lists, and holds 1,000 characters
_NAME = re.compile(r"\w[\w.@+'-]*( [\w.@+'-]+)*")
_STRAIGHTENED = str.maketrans("’‘", "''")  # Phones curl an apostrophe as it is typed.


def read_name(text: str, *, field: str = "name") -> str:
    """No slash, which separates an agent's name from its instance's."""
    name = unicodedata.normalize("NFC", " ".join(text.split())).translate(_STRAIGHTENED)
    unmarked = "".join(character for character in name if not unicodedata.category(character).startswith("M"))
    if len(name) > MAX_NAME or not _NAME.fullmatch(unmarked):
        raise Invalid(
            f"The {field} must be 1 to {MAX_NAME} letters, digits, spaces, apostrophes or . _ - @ +, "
            "starting with a letter or digit.",
            field=field,
        )
    return name


def read_instance(header: str) -> str:
    """`header` is as HTTP servers give it, in Latin-1. It may hold UTF-8, raw or percent-encoded."""
    if not header:
        return ""
    raw = unquote_to_bytes(header.encode("latin-1", errors="replace"))
    try:
        name = raw.decode().strip()
    except UnicodeDecodeError:
        name = raw.decode("latin-1").strip()
    if len(name) > MAX_INSTANCE:
        raise Invalid(
            f"`Blocker-Instance` holds at most {MAX_INSTANCE} characters.", field="Blocker-Instance"
        )
    return label(name)


def folded(name: str) -> str:
    """The same for every way to type one name."""
    return name.translate(_STRAIGHTENED).replace("ʼ", "'").casefold()


def is_among(name: str, taken: Iterable[str]) -> bool:
    """Compared here, since SQLite ignores case only in ASCII."""
    return folded(name) in map(folded, taken)


def listing(names: Sequence[str]) -> str:
    """`a, b and c`, or as many as fit and a count of the rest."""
    shown = list(names[:_NAMES_SHOWN])
    while len(shown) > 1 and len(", ".join(shown)) > _ROOM_FOR_NAMES:
        shown.pop()
    if rest := len(names) - len(shown):
        shown.append(f"{rest} more")
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))
