"""Checking that an upload is a picture, and that a browser can show it whole."""

import io
import threading
from typing import NamedTuple

from inbox.core.errors import Invalid, TooLarge

MAX_ATTACHMENTS = 4
MAX_PICTURE_BYTES = 5 * 1024 * 1024
MAX_PIXELS = 25_000_000
# MPO is the JPEG of many phones' cameras.
_MEDIA_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "MPO": "image/jpeg", "WEBP": "image/webp"}
_FIELD = "attachment"
_TOO_MANY_PIXELS = f"The picture has more than {MAX_PIXELS:,} pixels. Crop it, or scale it down."
# The largest picture takes 100 MB to unpack, so a process unpacks one at a time.
_unpacking = threading.Lock()


class Picture(NamedTuple):
    media_type: str
    width: int
    height: int


def picture_too_large() -> TooLarge:
    return TooLarge("The picture is over 5 MB. Crop it, or save it as a JPEG.", field=_FIELD)


def read_picture(content: bytes) -> Picture:
    # Imported here, so that an inbox without pictures does not hold the library in memory.
    from PIL import Image

    try:
        with _unpacking, Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "WEBP")) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Invalid(_TOO_MANY_PIXELS, field=_FIELD)
            if image.format != "MPO" and getattr(image, "is_animated", False):
                raise Invalid("The picture is animated. Send one still frame.", field=_FIELD)
            image.load()
            return Picture(_MEDIA_TYPES[str(image.format)], image.width, image.height)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise Invalid(_TOO_MANY_PIXELS, field=_FIELD) from None
    except (OSError, SyntaxError, ValueError):
        raise Invalid(
            "The attachment is not a whole PNG, JPEG or WebP picture. Send the file's bytes as the request's "
            "body, as `curl --data-binary @FILE` does.",
            field=_FIELD,
        ) from None
