"""How a view asks the ASGI front to wait, so that no thread or database connection waits with it."""

from django.http import HttpResponse

from inbox.blockers.rules.bodies import MAX_WAIT_SECONDS
from inbox.core.ids import read_id

PARK_HEADER = "x-inbox-park"
# In the WSGI environment when the front calls a view again. No request header can set it.
RESUMED = "inbox.resumed"


def park(response: HttpResponse, *, blocker_id: int, seconds: float) -> None:
    """The front holds this response back, and calls the view again when the row settles or time is up."""
    response[PARK_HEADER] = f"{blocker_id} {min(seconds, MAX_WAIT_SECONDS)}"


def awaited_row(path: str, query: bytes) -> int | None:
    """The row that a request asks to wait for. Only the view can say whether it may."""
    collection, _, number = path.removesuffix("/").rpartition("/")
    return read_id(number) if query.startswith(b"wait=") and collection == "/api/v1/blockers" else None


def read_park_header(value: bytes) -> tuple[int, float]:
    blocker_id, seconds = value.split()
    return int(blocker_id), float(seconds)
