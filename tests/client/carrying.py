"""What the tests of bodies, values, pictures and messages share."""

import io

from PIL import Image

APPROVAL = ("--kind", "policy", "--option", "approve", "--option", "hold", "--option", "deny")


def picture(colour="teal", kind="PNG"):
    content = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(content, kind)
    return content.getvalue()


def kept_under(folder):
    """The bytes of every file."""
    return b"\n".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
