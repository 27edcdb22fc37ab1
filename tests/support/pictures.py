import io

from PIL import Image


def picture_bytes(colour="teal", *, kind="PNG", size=(64, 36), mode="RGB", **options):
    data = io.BytesIO()
    Image.new(mode, size, colour).save(data, kind, **options)
    return data.getvalue()
