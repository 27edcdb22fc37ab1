"""Short ways to read a state file's text in a test."""

from pathlib import Path
from textwrap import dedent

from blocker_client.statefile.reader import read_queue
from blocker_client.statefile.source import Source

SAMPLES = Path(__file__).parent / "samples"
HEADING = "## Pending Human Actions\n\n"


def queue_of(text, name="STATE.md"):
    return read_queue(Source(text if isinstance(text, bytes) else dedent(text).encode()), name)


def rows_under_heading(text):
    return queue_of(HEADING + dedent(text)).entries


def actions(text, name="STATE.md"):
    return [entry.action for entry in queue_of(text, name).entries]
