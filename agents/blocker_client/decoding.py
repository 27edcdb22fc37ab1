"""Bytes as text that encodes back to the same bytes."""

from __future__ import annotations

import codecs

from charset_normalizer import from_bytes


def decode(data: bytes, encodings: list[str]) -> tuple[str, str] | None:
    """The text, with its byte-order mark, and its encoding. None if none of the encodings fits."""
    # With no sample to score, a byte-order mark wins, then UTF-8. Scoring takes short UTF-8 for Windows-1252.
    match = from_bytes(data, cp_isolation=encodings, steps=1, chunk_size=0, preemptive_behaviour=False).best()
    if match is None:
        return None
    encoding = codecs.lookup(match.encoding).name
    if encoding in ("utf-16", "utf-32"):
        # These two would write in this machine's byte order instead of the file's.
        encoding += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    return ("\ufeff" if match.bom else "") + str(match), encoding
