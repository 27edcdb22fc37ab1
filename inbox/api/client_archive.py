"""The client's source as an archive, so that any machine that reaches the inbox can `pip install` it."""

import io
import tarfile
from functools import cache
from pathlib import Path

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

_CONTENTS = ("pyproject.toml", "README.md", "LICENSE", "blocker_client/py.typed", "blocker_client/**/*.py")


@login_not_required
@require_safe
def client_archive(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_archive(), content_type="application/gzip")


@cache
def _archive() -> bytes:
    source: Path = settings.CLIENT_SOURCE
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for file in sorted(file for pattern in _CONTENTS for file in source.glob(pattern)):
            content = file.read_bytes()
            entry = tarfile.TarInfo(f"blocker-client/{file.relative_to(source).as_posix()}")
            entry.size, entry.mtime = len(content), int(file.stat().st_mtime)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()
