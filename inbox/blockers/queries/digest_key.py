from functools import cache

from django.utils.crypto import salted_hmac

from inbox.models import DigestKey


@cache
def digest_key() -> bytes:
    """It changes only with a restore, after which the inbox is restarted.

    It starts from the secret key, as in its migration, so one backup that is restored twice gets one key.
    """
    first = salted_hmac("inbox.DigestKey", "", algorithm="sha256").hexdigest()
    stored, _ = DigestKey.objects.get_or_create(pk=1, defaults={"value": first})
    return bytes.fromhex(stored.value)
