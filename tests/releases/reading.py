import gzip
import json
from pathlib import Path

FOLDER = Path(__file__).parent
ADDRESS = "https://inbox.example"

_ROWS = """
import json
from inbox.models import Blocker
from inbox.blockers.queries.serializers import as_rows
print(json.dumps(as_rows(list(Blocker.objects.order_by("pk")))))
"""


def unpacked(name, path):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.decompress((FOLDER / name).read_bytes()))
    return path


def shown_rows(inbox):
    """Every blocker as the API would show it, read with no engine running to change anything."""
    return json.loads(inbox.python(_ROWS))
