"""`Idempotency-Key`: the retry of a request finds what its first try made. Keys never expire."""

import json

from inbox.core.errors import Invalid
from inbox.core.inputs import MAX_LABEL, Input
from inbox.core.tokens import sha256_hex
from inbox.core.transactions import advisory_lock
from inbox.models import Filer, Receipt

_HEADER = "Idempotency-Key"


def receipt_for(key: str, *, filer: Filer, body: Input) -> Receipt | None:
    """An unsaved receipt, or None for a request without a key."""
    key = key.strip().strip('"')
    if not key:
        return None
    if len(key) > MAX_LABEL:
        raise Invalid(f"`{_HEADER}` holds at most {MAX_LABEL} characters.", field=_HEADER)
    # A client that spools a filing adds its time to the retry, and one that was upgraded adds `exact`.
    request = body.model_dump(exclude={"filed_at", "exact"}, exclude_defaults=True)
    return Receipt(
        key_hash=sha256_hex(json.dumps([filer.agent.pk, filer.instance, key])),
        request_hash=sha256_hex(json.dumps(request, sort_keys=True)),
    )


def earlier_result(receipt: Receipt | None) -> int | None:
    """The id that an earlier request with this key made. Blocks while that request is still running."""
    if receipt is None:
        return None
    advisory_lock("receipt", receipt.key_hash)
    for stored in Receipt.objects.filter(key_hash=receipt.key_hash):
        if stored.request_hash != receipt.request_hash:
            raise Invalid(
                f"This `{_HEADER}` was already used with another body. Use a new key.", field=_HEADER
            )
        return stored.result_id
    return None


def save_receipt(receipt: Receipt | None, result_id: int) -> None:
    if receipt is not None:
        receipt.result_id = result_id
        receipt.save(force_insert=True)
